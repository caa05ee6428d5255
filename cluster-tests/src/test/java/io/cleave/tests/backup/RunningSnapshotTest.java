package io.cleave.tests.backup;

import static io.cleave.tests.backup.Backups.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What happens to a snapshot, and to its collections, while it is being taken. */
class RunningSnapshotTest {
    private final Backups backups = new Backups(LocalCluster.shared(), "running");
    private final Api node = backups.cluster().node(1);

    @AfterEach
    void liftTheLimit() {
        node.limitRate(RateLimit.COPYING, null);
    }

    private void beginSlowly(String snapshot, String indices) {
        node.limitRate(RateLimit.COPYING, "64kb");
        node.put(backups.path(snapshot), Map.of("indices", indices)).ok();
    }

    @Test
    void aRolloverMeanwhileLeavesAStreamThatTakesWrites() {
        backups.streamTemplate("run-rolled", "");
        String first = backups.write("run-rolled");
        backups.fill(first);
        beginSlowly("rolled", "run-rolled");

        node.post("/run-rolled/_rollover", null).ok();
        node.put("/%s/_block/write".formatted(first), null).ok();
        liftTheLimit();
        backups.awaitState("rolled", "SUCCESS");

        node.delete("/_data_stream/run-rolled").ok();
        backups.restore("rolled", "{}").ok();
        assertThat(backups.write("run-rolled")).isEqualTo(first);
        node.delete("/_data_stream/run-rolled").ok();
    }

    @Test
    void aPolicyWaitsToDeleteAndAUserIsRefused() {
        node.put("/_ilm/policy/run-now", json("{'policy': {'phases': {'delete': {'actions': {'delete': {}}}}}}"))
                .ok();
        node.create("run-a", 1, 0, Map.of());
        node.create("run-b", 1, 0, Map.of());
        backups.fill("run-a");
        beginSlowly("held", "run-a,run-b");

        node.put("/run-b/_settings", Map.of("lifecycle.name", "run-now")).ok();
        await().atMost(Layouts.PATIENCE)
                .until(() -> node.get("/run-b/_ilm/explain")
                        .ok()
                        .toString()
                        .contains("the snapshot [running:held] reads it"));
        assertThat(node.delete("/run-a").refused(400, "snapshot_in_progress_exception"))
                .contains("[running:held]");
        liftTheLimit();

        backups.awaitState("held", "SUCCESS");
        node.delete("/run-a").ok();
        await().atMost(Layouts.PATIENCE).until(() -> node.get("/run-b").status() == 404);
    }

    @Test
    void deletingItThroughAnyNodeAbortsItAndTheMetersSaySo() throws IOException {
        Backups own = new Backups(backups.cluster(), "aborted");
        node.create("run-aborted", 2, 0, Map.of());
        own.fill("run-aborted");
        node.limitRate(RateLimit.COPYING, "64kb");
        node.put(own.path("one"), Map.of("indices", "run-aborted")).ok();

        own.cluster().node(3).delete(own.path("one")).ok();

        node.get(own.path("one")).refused(404, "snapshot_missing_exception");
        try (Stream<Path> files = Files.walk(own.cluster().dir().resolve("backups/aborted"))) {
            assertThat(files.filter(Files::isRegularFile)).isEmpty();
        }
        assertThat(node.meter("cleave_snapshots_running")).isZero();
        assertThat(node.meter("cleave_snapshots_ended_seconds_count{state=\"failed\"}"))
                .isPositive();
        liftTheLimit();
        long end = own.take("one", "run-aborted")
                .ok()
                .at("/snapshot/end_time_in_millis")
                .asLong();
        assertThat((long) node.meter("cleave_snapshots_last_success_timestamp_seconds{repository=\"aborted\"}"))
                .isEqualTo(end / 1000);
        node.delete("/run-aborted").ok();
    }
}
