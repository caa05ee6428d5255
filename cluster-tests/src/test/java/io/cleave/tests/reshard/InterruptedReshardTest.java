package io.cleave.tests.reshard;

import static io.cleave.tests.harness.LocalCluster.CONTROL_PLANE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.harness.StepGate;
import io.cleave.tests.traffic.Traffic;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** One process dies at one step of a reshard. No request through the others may fail, and the reshard must complete. */
class InterruptedReshardTest {
    private static final String NAME = "books";
    private static String database;
    private static LocalCluster cluster;

    enum Victim {
        SOURCE_PRIMARY,
        TARGET_PRIMARY,
        CONTROL_PLANE
    }

    @BeforeAll
    static void start() {
        database = Postgres.newDatabase();
        cluster = LocalCluster.start(3, "--database", database);
    }

    @AfterEach
    void dropCollection() {
        cluster.up();
        cluster.node(1).delete("/" + NAME);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    /** The cut-over's transaction dies with the control plane, so the targets are still following when all is back. */
    @ParameterizedTest
    @EnumSource(names = {"SOURCE_PRIMARY", "TARGET_PRIMARY"})
    void aNodeAndTheControlPlaneDieWhileTheTargetsFollow(Victim victim) throws SQLException {
        interrupt(StepGate.Before.CUT_OVER, victim, true);
    }

    /** The cut-over commits, since the control plane cannot know of the death yet. */
    @ParameterizedTest
    @EnumSource(names = {"SOURCE_PRIMARY", "TARGET_PRIMARY"})
    void aNodeDiesAsTheReshardCutsOver(Victim victim) throws SQLException {
        interrupt(StepGate.Before.CUT_OVER, victim, false);
    }

    @ParameterizedTest
    @EnumSource
    void aProcessDiesBeforeTheSourcesAreRemoved(Victim victim) throws SQLException {
        interrupt(StepGate.Before.REMOVING_SOURCES, victim, false);
    }

    private void interrupt(StepGate.Before step, Victim victim, boolean withControlPlane) throws SQLException {
        String id = "%s-%s-%s".formatted(step, victim, withControlPlane).toLowerCase(Locale.ROOT);
        try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, id.hashCode());
                StepGate gate = new StepGate(database, step)) {
            traffic.awaitProgress(5);
            Layouts.submitReshard(cluster, NAME, 3, id);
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
            Layouts.awaitCompleted(cluster, id);
            traffic.awaitProgress(5);
        }
        Layouts.assertWhole(cluster, NAME, 3, 1);
    }

    @Test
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
