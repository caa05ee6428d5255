package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnIsolatedCluster;
import io.cleave.tests.harness.StepGate;
import io.cleave.tests.traffic.Traffic;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One of two control planes is lost in the middle of a reshard. */
class StandbyTest extends OnIsolatedCluster {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theStandbyTakesOverAndTheFormerLeaderChangesNothing(boolean frozen) throws SQLException {
        String leader = cluster.controlPlaneNames().stream()
                .filter(cluster::leads)
                .findFirst()
                .orElseThrow();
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
}
