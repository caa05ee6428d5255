package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.IsolatedCluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.StepGate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** A crash between any two durable steps of a reshard. Each run lets one more step through, until none is left. */
@Tag("long")
@EnabledIf(value = "io.cleave.tests.harness.IsolatedCluster#isPossible", disabledReason = "it needs root on Linux")
class CrashPointsTest {
    private static final String NAME = "books";
    private static final int DOCUMENTS = 20;

    private final IsolatedCluster cluster = new IsolatedCluster(1, 1, 128);
    private final Api node = cluster.node(1);

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aNodeLosesPowerBeforeEachFsyncAndRename() throws IOException {
        Path library = cluster.dir().resolve("crash.so");
        Path countdown = cluster.dir().resolve("countdown");
        Commands.run(
                "cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", library.toString(), "src/test/c/crash-at-step.c");
        cluster.nodeEnvironment()
                .putAll(Map.of("LD_PRELOAD", library.toString(), "CRASH_COUNTDOWN", countdown.toString()));
        cluster.up();
        int steps = 0;
        for (boolean crashed = true; crashed; steps++) {
            String id = fill("node-" + steps);
            Files.write(countdown, new byte[steps]);
            Layouts.submitReshard(cluster, NAME, 2, id);
            await().atMost(Layouts.PATIENCE).until(() -> !cluster.isRunning("node-1") || hasEnded(id));
            crashed = !Files.deleteIfExists(countdown);
            cluster.losePower("node-1");
            assertGoesOn(id);
        }
        System.out.printf("crashed a node at %d steps%n", steps);
        assertThat(steps).isGreaterThan(20);
    }

    @Test
    void theControlPlaneDiesInEachTransaction() throws SQLException {
        cluster.up();
        int steps = 0;
        for (boolean crashed = true; crashed; steps++) {
            String id = fill("control-" + steps);
            // The first transaction stores the operation, so a death in it leaves nothing to go on with.
            try (StepGate gate = StepGate.after(cluster.database(), 1 + steps)) {
                Layouts.submitReshard(cluster, NAME, 2, id);
                await().atMost(Layouts.PATIENCE).until(() -> gate.isHeld() || hasEnded(id));
                crashed = gate.isHeld();
                cluster.kill(Cluster.CONTROL_PLANE);
            }
            assertGoesOn(id);
        }
        assertThat(steps).isGreaterThan(2);
    }

    private String fill(String id) {
        node.create(NAME, 1, 0, Map.of());
        node.addNoise(NAME, DOCUMENTS);
        node.put("/books/_doc/only-in-the-log", Map.of()).ok();
        return id;
    }

    private boolean hasEnded(String id) {
        return Layouts.state(cluster, id).equals("completed");
    }

    private void assertGoesOn(String id) {
        cluster.up();
        Layouts.awaitCompleted(cluster, id);
        Layouts.assertWhole(cluster, NAME, 2, 0);
        assertThat(node.count(NAME)).as(id).isEqualTo(DOCUMENTS + 1);
        node.delete("/" + NAME).ok();
    }
}
