package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.BulkLoad;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every process is killed at once, during a bulk load and again during a reshard. */
class CrashTest {
    private static final String NAME = "events";

    @Test
    @Tag("long")
    void onTheEmbeddedDatabase() {
        try (LocalCluster cluster = LocalCluster.start(3)) {
            crashTwice(cluster);
        }
    }

    @Test
    @Tag("long")
    void onPostgresql() {
        try (LocalCluster cluster = LocalCluster.start(3, "--database", Postgres.newDatabase())) {
            crashTwice(cluster);
        }
    }

    private static void crashTwice(LocalCluster cluster) {
        BulkLoad load = new BulkLoad(cluster, NAME, 2);
        load.start();
        load.awaitBulks(40);
        load.crash();
        cluster.up();
        load.assertEachAcknowledgedOnce();
        Layouts.assertWhole(cluster, NAME, 2, 1);

        load.start();
        load.awaitBulks(10);
        // A frozen node holds the reshard short of its cut-over, with some of the new cores built and some not.
        cluster.freeze("node-3");
        Layouts.submitReshard(cluster, NAME, 5, "crashed");
        await().pollInterval(Layouts.POLL)
                .until(() -> Layouts.coreFolders(cluster, NAME).size() > 4);
        assertThat(Layouts.state(cluster, "crashed")).isEqualTo("running");
        load.crash();
        cluster.up();

        Layouts.awaitCompleted(cluster, "crashed");
        load.assertEachAcknowledgedOnce();
        Layouts.assertWhole(cluster, NAME, 5, 1);
    }
}
