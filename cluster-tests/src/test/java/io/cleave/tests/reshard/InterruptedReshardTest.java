package io.cleave.tests.reshard;

import static io.cleave.tests.harness.LocalCluster.CONTROL_PLANE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import io.cleave.tests.harness.StepGate;
import io.cleave.tests.traffic.Traffic;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** One process dies at one step of a reshard. No request through the others may fail, and the reshard must complete. */
class InterruptedReshardTest extends OnLocalCluster {

    enum Victim {
        SOURCE_PRIMARY,
        TARGET_PRIMARY,
        CONTROL_PLANE
    }

    /** The cut-over's transaction dies with the control plane, so the targets are still following when all is back. */
    @ParameterizedTest
    @EnumSource(names = {"SOURCE_PRIMARY", "TARGET_PRIMARY"})
    @Tag("long")
    void aNodeAndTheControlPlaneDieWhileTheTargetsFollow(Victim victim) throws SQLException {
        interrupt(StepGate.Before.CUT_OVER, victim, true);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("long")
    void aProcessDiesAsTheBuildStarts(Victim victim) throws SQLException {
        interrupt(StepGate.Before.BUILDING, victim, false);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("long")
    void aProcessDiesWhileTheTargetsReplicasAreFilled(Victim victim) throws SQLException {
        interrupt(StepGate.Before.ADMITTING, victim, false);
    }

    @Test
    @Tag("long")
    void aNodeDiesWhileItSettles() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        cluster.node(1).addNoise(NAME, 8000);
        cluster.node(1).limitRate(RateLimit.SETTLING, "64kb");
        cluster.reshard(NAME, 2);
        await().atMost(Layouts.PATIENCE).until(this::isSettling);

        cluster.kill(primary());
        cluster.up();
        cluster.node(1).limitRate(RateLimit.SETTLING, null);

        Layouts.assertWhole(cluster, NAME, 2, 1);
        await().atMost(Layouts.PATIENCE).until(() -> !isSettling());
        assertThat(cluster.node(1).count(NAME)).isEqualTo(8000);
    }

    private boolean isSettling() {
        return Layouts.shards(cluster, NAME).stream()
                .flatMap(shard -> shard.findValues("settling").stream())
                .anyMatch(JsonNode::asBoolean);
    }

    /** The dead node holds a copy of some target, so the reshard cannot leave the step. */
    @ParameterizedTest
    @EnumSource(names = {"BUILDING", "ADMITTING"})
    @Tag("long")
    void aReshardIsCancelledWithANodeDown(StepGate.Before step) throws SQLException {
        String id = "cancelled-" + step;
        try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, 1);
                StepGate gate = new StepGate(database, step)) {
            CompletableFuture<Void> submitted = submit(3, id);
            gate.awaitHeld();
            traffic.clients().avoiding("node-3", () -> {
                cluster.kill("node-3");
                gate.open();
                submitted.join();
                Layouts.submitReshard(cluster, NAME, 1, id + "-queued");
                for (String cancelled : List.of(id + "-queued", id)) {
                    cluster.rebalance("action=CANCEL&requestid=" + cancelled).ok();
                    Layouts.awaitEnd(cluster, cancelled, "cancelled");
                }
                traffic.awaitProgress(3);
                cluster.up();
            });
        }
        Layouts.assertWhole(cluster, NAME, 2, 1);
    }

    /** The answer waits for the first step, at which the gate may stand. */
    private static CompletableFuture<Void> submit(int shards, String id) {
        return CompletableFuture.runAsync(
                () -> Layouts.submitReshard(cluster, NAME, shards, id), Thread::startVirtualThread);
    }

    /** The cut-over commits, since the control plane cannot know of the death yet. */
    @ParameterizedTest
    @EnumSource(names = {"SOURCE_PRIMARY", "TARGET_PRIMARY"})
    @Tag("long")
    void aNodeDiesAsTheReshardCutsOver(Victim victim) throws SQLException {
        interrupt(StepGate.Before.CUT_OVER, victim, false);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("long")
    void aProcessDiesBeforeTheSourcesAreRemoved(Victim victim) throws SQLException {
        interrupt(StepGate.Before.REMOVING_SOURCES, victim, false);
    }

    private void interrupt(StepGate.Before step, Victim victim, boolean withControlPlane) throws SQLException {
        String id = "%s-%s-%s".formatted(step, victim, withControlPlane).toLowerCase(Locale.ROOT);
        try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, id.hashCode());
                StepGate gate = new StepGate(database, step)) {
            traffic.awaitProgress(5);
            CompletableFuture<Void> submitted = submit(3, id);
            gate.awaitHeld();
            List<JsonNode> shards = Layouts.shards(cluster, NAME);
            String process = switch (victim) {
                case SOURCE_PRIMARY -> Layouts.primaryOf(shards.getFirst());
                case TARGET_PRIMARY -> Layouts.primaryOf(shards.getLast());
                case CONTROL_PLANE -> CONTROL_PLANE;
            };
            traffic.clients().avoiding(process, () -> {
                cluster.kill(process, withControlPlane ? CONTROL_PLANE : process);
                gate.open();
                if (!withControlPlane) {
                    traffic.awaitProgress(5);
                }
                cluster.up();
            });
            if (submitted.handle((_, failure) -> failure != null).join()) {
                // The control plane died before it answered, and the id makes asking again harmless.
                Layouts.submitReshard(cluster, NAME, 3, id);
            }
            Layouts.awaitCompleted(cluster, id);
            traffic.awaitProgress(5);
        }
        Layouts.assertWhole(cluster, NAME, 3, 1);
    }

    @Test
    @Tag("long")
    void aCutOverThatOnlySomeNodesHaveHeardOfFinishesWithoutTheControlPlane() throws SQLException {
        try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, 1);
                StepGate gate = new StepGate(database, StepGate.Before.CUT_OVER)) {
            Layouts.submitReshard(cluster, NAME, 5, "orphaned");
            gate.awaitHeld();
            traffic.clients().avoiding("node-3", () -> {
                cluster.freeze("node-3");
                gate.open();
                await().pollInterval(Layouts.POLL)
                        .until(() -> Layouts.shards(cluster, NAME)
                                .getFirst()
                                .required("state")
                                .asString()
                                .equals("retired"));
                await().pollInterval(Layouts.POLL).until(() -> primaries(1) == 5);
                cluster.kill(CONTROL_PLANE);
                cluster.thaw("node-3");
            });
            traffic.awaitProgress(10);
            assertThat(primaries(3)).isEqualTo(5);

            cluster.up();
            Layouts.awaitCompleted(cluster, "orphaned");
        }
        Layouts.assertWhole(cluster, NAME, 5, 1);
    }

    private static int primaries(int node) {
        return cluster.node(node)
                .get("/_cluster/health/" + NAME)
                .ok()
                .required("active_primary_shards")
                .asInt();
    }
}
