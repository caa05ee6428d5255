package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.BulkLoad;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** At the lowest limit, the work here would take several times the tests' patience. */
class RateLimitsTest {
    private static final String NAME = "throttled";
    private static final String COPYING = "indices.recovery.max_bytes_per_sec";
    private static final String SETTLING = "indices.settling.max_bytes_per_sec";

    private final LocalCluster cluster = LocalCluster.shared();

    @AfterEach
    void liftLimits() {
        set(COPYING, null).ok();
        set(SETTLING, null).ok();
    }

    @Test
    @Tag("long")
    void limitsHoldAReshardBackAndCanBeLiftedWhileItRuns() {
        BulkLoad load = new BulkLoad(cluster, NAME, 1);
        load.start();
        load.awaitBulks(100);
        load.stop();
        set(COPYING, "64kb").ok();
        set(SETTLING, "64kb").ok();

        Layouts.submitReshard(cluster, NAME, 3, NAME);
        await().atMost(Layouts.PATIENCE)
                .until(() -> Layouts.shards(cluster, NAME).toString().contains("caught_up"));
        load.assertEachAcknowledgedOnce();
        assertThat(Layouts.state(cluster, NAME)).isEqualTo("running");

        set(COPYING, "0").ok();
        Layouts.awaitCompleted(cluster, NAME);
        load.assertEachAcknowledgedOnce();
        assertThat(isSettling()).isTrue();

        set(SETTLING, "0").ok();
        await().atMost(Layouts.PATIENCE).until(() -> !isSettling());
        cluster.node(1).delete("/" + NAME).ok();
    }

    @Test
    void aLimitThatIsNoSizeOrTooLowIsRefusedByName() {
        assertThat(set(COPYING, "fast").refused(400, "illegal_argument_exception"))
                .contains(COPYING, "fast");
        assertThat(set(SETTLING, "1kb").refused(400, "illegal_argument_exception"))
                .contains(SETTLING, "64kb");
    }

    private boolean isSettling() {
        return Layouts.shards(cluster, NAME).stream()
                .flatMap(shard -> shard.findValues("settling").stream())
                .anyMatch(flag -> flag.asBoolean());
    }

    private Answer set(String setting, String value) {
        return cluster.node(1)
                .put("/_cluster/settings", Map.of("persistent", Collections.singletonMap(setting, value)));
    }
}
