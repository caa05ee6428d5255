package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.operation.Goal;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AutopilotTest {
    private static final long GB = 1L << 30;

    private final Simulation cluster = new Simulation(3);

    private void setCoreBytes(long bytes) {
        cluster.nodes.values().forEach(node -> node.coreBytes = bytes);
    }

    /** Runs while the collection holds this much, however many shards it has. */
    private int shardsWhenHolding(long bytes) {
        for (int step = 0; step < 5 * 70; step++) {
            setCoreBytes(bytes / cluster.collection("books").owners().size());
            cluster.step(_ -> {});
        }
        return cluster.collection("books").owners().size();
    }

    @Test
    void fillsANewNodeEvenAcrossARestart() {
        cluster.create("books", 12, 1, Map.of());
        cluster.addNode();
        cluster.step(_ -> {});
        cluster.restartControlPlane();
        cluster.run(10);

        assertThat(cluster.cores()).containsOnly(6);
        assertThat(cluster.state.load().primaries("n3")).isEqualTo(3);
        assertThat(cluster.reasons()).containsExactly("n3 joined");
    }

    @Test
    void eitherSwitchHoldsItBackUntilItIsCleared() {
        cluster.create("books", 12, 0, Map.of());
        cluster.addNode();
        for (Map<String, Object> settings : List.<Map<String, Object>>of(
                Map.of("cluster.autopilot.enabled", "false"), Map.of("cluster.routing.rebalance.enable", "none"))) {
            cluster.edit(new Edit.PutEntry(ClusterSettings.ENTRY, settings));
            cluster.run(10);
            assertThat(cluster.cores()).containsExactly(4, 4, 4, 0);
        }

        cluster.edit(new Edit.RemoveEntry(ClusterSettings.ENTRY));
        cluster.run(10);
        assertThat(cluster.cores()).containsOnly(3);
    }

    @Test
    void fillsANodeThatReturnsAfterItsCoresWereMadeElsewhere() {
        cluster.create("books", 6, 1, Map.of());
        cluster.silent.add("n2");
        cluster.run(90);
        assertThat(cluster.cores()).containsExactly(6, 6, 0);

        cluster.silent.clear();
        cluster.run(10);

        assertThat(cluster.cores()).containsOnly(4);
    }

    @Test
    void leavesAnOperatorsMoveAlone() {
        cluster.create("books", 6, 0, Map.of());
        cluster.submit("replace", "books", new Goal.Evacuate("n0", "n1", null));
        cluster.run(60);

        assertThat(cluster.cores()).containsExactly(0, 4, 2);
        assertThat(cluster.reasons()).isEmpty();
    }

    @Test
    void movesJustEnoughOffAFillingDisk() {
        setCoreBytes(8 * GB);
        cluster.create("books", 12, 0, Map.of());
        cluster.nodes.get("n0").freeBytes = 5 * GB;
        cluster.run(10);

        assertThat(cluster.cores()).containsExactly(2, 5, 5);
        assertThat(cluster.reasons()).singleElement().asString().contains("the disk of n0");
    }

    @Test
    void movesCoresThatAFilterBars() {
        cluster.create("books", 6, 0, Map.of());
        cluster.edit(new Edit.Redefine(
                "books",
                new Definition(2, 0, Map.of("index.routing.allocation.exclude._name", "n1"), Map.of(), Map.of())));
        cluster.run(5);

        assertThat(cluster.cores()).containsExactly(3, 0, 3);
    }

    @Test
    void splitsAsItGrowsAndMergesAsItShrinksWithoutFlapping() {
        cluster.create("books", 2, 0, Map.of("index.size_cap", "10gb"));

        assertThat(LongStream.of(1, 19, 21, 19, 21, 16, 4).map(size -> shardsWhenHolding(size * GB)))
                .containsExactly(2L, 2L, 3L, 3L, 3L, 3L, 1L);
        assertThat(cluster.reasons()).hasSize(2);
    }
}
