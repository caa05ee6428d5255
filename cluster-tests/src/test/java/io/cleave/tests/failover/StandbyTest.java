package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnIsolatedCluster;
import io.cleave.tests.harness.StepGate;
import io.cleave.tests.traffic.Traffic;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A control plane is lost, or the database that both need. */
class StandbyTest extends OnIsolatedCluster {
    @Test
    @Tag("long")
    void theStandbyTakesOverFromAFrozenLeaderWhichThenChangesNothing() throws SQLException {
        loseTheLeader(true);
    }

    @Test
    @Tag("long")
    void theStandbyTakesOverFromAKilledLeader() throws SQLException {
        loseTheLeader(false);
    }

    private void loseTheLeader(boolean frozen) throws SQLException {
        String leader = leader();
        String standby = cluster.controlPlaneNames().stream()
                .filter(other -> !other.equals(leader))
                .findFirst()
                .orElseThrow();
        String reshard = "/admin/collections?action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=books&num_shards=";
        try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, 1)) {
            try (StepGate gate = new StepGate(cluster.database(), StepGate.Before.CUT_OVER)) {
                cluster.api(standby)
                        .post(reshard + "3&async=through-" + leader + frozen, null)
                        .ok();
                gate.awaitHeld();
                // Frozen, it keeps its transaction open, and the lease's row locked.
                if (frozen) {
                    cluster.freeze(leader);
                } else {
                    cluster.kill(leader);
                }
            }
            await().atMost(Layouts.PATIENCE).until(() -> cluster.leads(standby));
            cluster.api(standby).post(reshard + 1, null).ok();
            double version = cluster.api(standby).meter("cleave_topology_version");

            if (frozen) {
                cluster.thaw(leader);
            }
            cluster.up();
            await().atMost(Layouts.PATIENCE)
                    .until(() -> !cluster.leads(leader)
                            && cluster.api(leader)
                                            .get("/admin/collections?action=LIST")
                                            .status()
                                    == 200);

            traffic.awaitProgress(5);
            assertThat(cluster.api(standby).meter("cleave_topology_version")).isEqualTo(version);
            Layouts.awaitCompleted(cluster, "through-" + leader + frozen);
        }
        Layouts.assertWhole(cluster, NAME, 1, 1);
    }

    @Test
    @Tag("long")
    void withoutTheDatabaseShardsServeAndANodeRestartsFromItsOwnTopology() {
        Map<String, Object> newField = Map.of("new_field", 1);
        try (Traffic traffic = new Traffic(cluster, NAME, 3, 0, 1)) {
            Postgres.takeDown(cluster.database());
            cluster.node(1)
                    .put("/books/_doc/new?timeout=1s", newField)
                    .refused(503, "control_plane_unavailable_exception");
            traffic.clients().avoiding("node-3", () -> {
                cluster.kill("node-3");
                cluster.start("node-3");
                cluster.awaitReady("node-3");
            });
            traffic.awaitProgress(5);
        } finally {
            Postgres.bringBack(cluster.database());
        }
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.node(1).put("/books/_doc/new", newField).status() == 201);
    }
}
