package io.cleave.tests.following;

import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A leader goes back to a stale copy, and writes the same positions of its log again. */
@Tag("long")
class LeadersLossTest extends OnLocalCluster {
    @Test
    void aFollowerThatWasPausedBecomesEqualAgain() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        String primary = primary();
        String stale = replica();
        Api node = cluster.nodeOtherThan(primary, stale);
        Standby standby = new Standby(node, node);
        standby.connect("admin", Cluster.PASSWORD);
        node.put("/books/_doc/kept", Map.of()).ok();
        standby.follow("copy", NAME, Map.of("number_of_replicas", 2)).ok();
        Layouts.assertWhole(cluster, "copy", 1, 2);

        cluster.freeze(stale);
        IntStream.range(0, 3)
                .forEach(number ->
                        node.put("/books/_doc/lost-" + number, Map.of()).ok());
        standby.awaitCaughtUp("copy");
        node.post("/copy/_ccr/pause_follow", null).ok();
        cluster.kill(primary);
        cluster.thaw(stale);
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.rebalance("action=ACCEPTLOSS&collection=books&shard=0&node=" + stale)
                                .status()
                        == 200);
        IntStream.range(0, 9)
                .forEach(number ->
                        node.put("/books/_doc/new-" + number, Map.of()).ok());
        cluster.up();

        node.post("/copy/_ccr/resume_follow", null).ok();
        standby.awaitCaughtUp("copy");
        standby.assertEqual(NAME, "copy");
        node.delete("/copy").ok();
        standby.disconnect();
    }
}
