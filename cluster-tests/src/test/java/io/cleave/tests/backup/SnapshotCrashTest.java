package io.cleave.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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

    /** Starts a run that is slow, and that is the only one for a long time. */
    private Backups scheduleSlowRun(String repository) {
        Backups backups = new Backups(cluster, repository);
        cluster.node(1).create(NAME, 1, 2, Map.of());
        backups.fill(NAME);
        cluster.node(1).limitRate(RateLimit.COPYING, "256kb");
        OffsetDateTime soon = OffsetDateTime.now(ZoneOffset.UTC).plusSeconds(10);
        backups.schedule("%d %d %d * * ?".formatted(soon.getSecond(), soon.getMinute(), soon.getHour()), NAME)
                .ok();
        await().atMost(Layouts.PATIENCE).until(() -> !backups.states("auto-*").isEmpty());
        return backups;
    }

    private void assertRestoresAfterOneSuccess(Backups backups) {
        await().atMost(Layouts.PATIENCE).until(() -> backups.policy().has("last_success"));
        assertThat(backups.states("auto-*")).containsOnlyOnce("SUCCESS");
        assertThat(backups.policy().at("/stats/snapshots_taken").asInt()).isOne();
        long documents = cluster.node(1).count(NAME);
        cluster.node(1).limitRate(RateLimit.COPYING, null);
        backups.deleteWithFiles(NAME);
        backups.restore(backups.policy().at("/last_success/snapshot_name").asString(), "{}")
                .ok();
        assertThat(cluster.node(1).count(NAME)).isPositive().isEqualTo(documents);
        cluster.node(1).delete("/_slm/policy/" + backups.repository()).ok();
    }

    /** The control plane, and the node that the policies fall to. */
    static List<String> schedulingProcesses() {
        return List.of(
                Cluster.CONTROL_PLANE,
                Collections.min(
                        List.of("node-1", "node-2", "node-3"),
                        Comparator.comparingInt(node -> HashRange.hash(node + "snapshot policies"))));
    }

    @ParameterizedTest
    @MethodSource("schedulingProcesses")
    void aScheduledRunSucceedsOnceWhoeverDies(String process) {
        Backups backups = scheduleSlowRun("scheduled-" + process);
        cluster.kill(process);
        cluster.up();
        assertRestoresAfterOneSuccess(backups);
    }
}
