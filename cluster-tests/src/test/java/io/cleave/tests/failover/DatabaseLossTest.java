package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import io.cleave.tests.harness.StepGate;
import io.cleave.tests.traffic.Traffic;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The database is emptied or restored from an old dump, while the control plane and the clients run. */
class DatabaseLossTest extends OnLocalCluster {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestoredOrEmptiedDatabaseWipesNothingAndAdoptsTheNodesTopology(boolean emptied) throws SQLException {
        String dump = emptied ? Postgres.newDatabase() : Postgres.dump(database);
        await().atMost(Layouts.PATIENCE)
                .until(() ->
                        cluster.node(1).put("/after-the-dump/_doc/1", Map.of()).status() < 300);
        try (Traffic traffic = new Traffic(cluster, NAME, 2, 1, 1)) {
            try (StepGate gate = new StepGate(database, StepGate.Before.REMOVING_SOURCES)) {
                Layouts.submitReshard(cluster, NAME, 3, "forgotten-" + emptied);
                gate.awaitHeld();
                Postgres.restore(database, dump);
            }

            await().atMost(Layouts.PATIENCE)
                    .until(() -> cluster.node(1).put("/refused", null).text().contains("action=ADOPT"));
            traffic.awaitProgress(5);
            await().atMost(Layouts.PATIENCE)
                    .until(() -> cluster.rebalance("action=ADOPT").status() == 200);

            await().atMost(Layouts.PATIENCE)
                    .until(() -> cluster.rebalance("action=LIST").text().contains(NAME));
            Layouts.assertWhole(cluster, NAME, 3, 1);
            cluster.reshard(NAME, 1);
        }
        assertThat(cluster.node(2).count("after-the-dump")).isEqualTo(1);
        cluster.node(1).delete("/after-the-dump").ok();
    }
}
