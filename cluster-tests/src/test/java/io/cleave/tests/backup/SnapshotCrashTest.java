package io.cleave.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Snapshots while processes die. */
@Tag("long")
class SnapshotCrashTest extends OnLocalCluster {
    @Test
    void aSnapshotNeedsNoControlPlane() {
        Backups backups = new Backups(cluster, "unled");
        Api node = cluster.node(1);
        node.create(NAME, 1, 1, Map.of());
        cluster.kill(Cluster.CONTROL_PLANE);

        assertThat(backups.take("one", NAME).ok().at("/snapshot/state").asString())
                .isEqualTo("SUCCESS");

        cluster.up();
        await().atMost(Layouts.PATIENCE).until(() -> node.delete("/" + NAME).status() == 200);
    }

    @Test
    void theSnapshotIsListedAsFailedAndHoldsNothing() {
        Backups backups = new Backups(cluster, "crashed");
        Api node = cluster.node(1);
        node.create(NAME, 1, 2, Map.of());
        backups.fill(NAME);
        node.limitRate(RateLimit.COPYING, "64kb");
        node.put(backups.path("one"), Map.of("indices", NAME)).ok();

        cluster.kill("node-1");
        cluster.up();

        backups.awaitState("one", "FAILED");
        assertThat(backups.shown("one").required("reason").asString()).contains("stopped");
        await().atMost(Layouts.PATIENCE).until(() -> node.delete("/" + NAME).status() == 200);
        node.delete(backups.path("one")).ok();
    }
}
