package io.cleave.tests.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cluster gains a node and loses one, under clients that know what each answer must be. */
class GrowAndDrainTest {
    @Test
    @Tag("long")
    void aNewNodeIsFilledAndADrainedOneCanBeKilled() {
        try (LocalCluster cluster = LocalCluster.start(3);
                Traffic traffic = new Traffic(cluster, "books", 6, 1, 1)) {
            traffic.awaitProgress(10);

            cluster.growTo(4);

            await().atMost(Duration.ofMinutes(3))
                    .until(() -> !cluster.rebalance("action=OPERATIONS&state=completed")
                            .ok()
                            .required("operations")
                            .isEmpty());
            assertThat(Cores.of(cluster, "books").counts()).containsOnly(3L);
            assertThat(Cores.of(cluster, "books").keepsCopiesInDifferentZones()).isTrue();
            traffic.awaitProgress(10);

            cluster.rebalance("action=REBALANCE&scaling_strategy=REPLACE&source_node=node-1")
                    .ok();

            assertThat(Cores.of(cluster, "books").counts()).containsExactly(0L, 4L, 4L, 4L);
            traffic.clients().avoiding("node-1", () -> {
                cluster.kill("node-1");
                traffic.awaitProgress(50);
                cluster.node(2).awaitGreen("books");
                cluster.up();
            });
        }
    }
}
