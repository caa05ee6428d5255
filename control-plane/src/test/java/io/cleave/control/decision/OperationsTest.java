package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.State;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.Move;
import io.cleave.model.control.Edit;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class OperationsTest {
    private final Simulation cluster = new Simulation(4);

    private static Goal shards(int count) {
        return new Goal.Shards(count, null, null);
    }

    private void drain(String id, String node) {
        cluster.submit(
                id,
                planning -> planning.evacuate(
                        List.copyOf(cluster.topology().collections().values()), new Goal.Evacuate(node, null, null)));
    }

    @Test
    void operationsOnOneCollectionQueueAndOthersRunBeside() {
        cluster.create("books", 2, 1, Map.of());
        cluster.create("films", 2, 1, Map.of());
        cluster.stall(true);
        cluster.submit("first", "books", shards(4));
        cluster.submit("second", "books", shards(3));
        cluster.submit("other", "films", shards(1));
        assertThat(Stream.of("first", "second", "other").map(cluster.state.operations()::state))
                .containsExactly(State.RUNNING, State.SUBMITTED, State.RUNNING);

        cluster.stall(false);
        cluster.run(3);

        assertThat(cluster.state.operations().unfinished()).isZero();
        assertThat(cluster.collection("books").shards())
                .hasSize(3)
                .allMatch(shard -> shard.inSync().size() == 2);
    }

    @Test
    void aReshardIsRefusedTheDiskThatARunningOneNeeds() {
        cluster.nodes.values().forEach(node -> {
            node.coreBytes = 100L << 30;
            node.freeBytes = 80L << 30;
        });
        cluster.create("books", 1, 3, Map.of());
        cluster.create("films", 1, 3, Map.of());
        cluster.stall(true);
        cluster.submit("first", "books", shards(2));

        assertThatThrownBy(() -> cluster.submit("second", "films", shards(2))).hasMessageContaining("has 30gb free");

        cluster.stall(false);
        cluster.run(2);
        cluster.submit("second", "films", shards(2));
        assertThat(cluster.state.operations().state("second")).isEqualTo(State.RUNNING);
    }

    @Test
    void aReshardSurvivesARestartAtEveryStep() {
        cluster.create("books", 2, 1, Map.of());
        cluster.submit("reshard", "books", shards(5));
        for (int step = 0; step < 5; step++) {
            cluster.restartControlPlane();
            cluster.step(_ -> {});
        }

        assertThat(cluster.state.operations().state("reshard")).isEqualTo(State.COMPLETED);
        assertThat(cluster.collection("books").shards()).hasSize(5);
    }

    @Test
    void deletingACollectionFailsItsOperations() {
        cluster.create("books", 2, 1, Map.of());
        cluster.stall(true);
        cluster.submit("running", "books", shards(4));
        cluster.submit("queued", "books", shards(8));

        cluster.edit(new Edit.DeleteCollection("books"));

        assertThat(Stream.of("running", "queued").map(cluster::progress))
                .containsOnly(new Progress.Failed(ErrorCode.INDEX_NOT_FOUND, "the collection [books] was deleted"));
        assertThat(cluster.cores()).containsOnly(0);
    }

    @Test
    void aReshardIsCancelledOnlyBeforeItsCutOver() {
        cluster.create("books", 2, 0, Map.of());
        List<Shard> before = cluster.collection("books").owners();
        cluster.submit("early", "books", shards(4));
        cluster.step(draft -> Cancellation.cancel(draft, "early"));
        assertThat(cluster.collection("books").shards()).containsExactlyElementsOf(before);

        cluster.submit("late", "books", shards(4));
        cluster.step(_ -> {});
        assertThatThrownBy(() -> cluster.step(draft -> Cancellation.cancel(draft, "late")))
                .hasMessageContaining("it has cut over");
    }

    @Test
    void aDrainNeverLowersRedundancyOrPassesTheLimitOnMoves() {
        cluster.create("books", 8, 1, Map.of());
        cluster.create("films", 8, 1, Map.of());
        cluster.edit(new Edit.PutEntry(
                ClusterSettings.ENTRY, Map.of("cluster.routing.allocation.cluster_concurrent_rebalance", "2")));
        cluster.history.clear();

        drain("drain", "n0");
        cluster.run(10);

        assertThat(cluster.state.operations().state("drain")).isEqualTo(State.COMPLETED);
        assertThat(cluster.cores()).startsWith(0).allMatch(cores -> cores <= 12);
        for (Topology topology : cluster.history) {
            List<Shard> shards = topology.collections().values().stream()
                    .flatMap(DocumentCollection::shards)
                    .toList();
            assertThat(shards).allMatch(shard -> shard.inSync().size() >= 2);
            assertThat(shards.stream().filter(shard -> shard.copies().size() > 2))
                    .hasSizeLessThanOrEqualTo(2);
        }
    }

    @Test
    void aDrainedNodeTakesNoCoresUntilItIsPutBack() {
        drain("drain", "n0");
        cluster.create("books", 12, 0, Map.of());
        assertThat(cluster.cores()).containsExactly(0, 4, 4, 4);

        cluster.roster(roster -> roster.putBack("n0"));
        cluster.run(10);
        assertThat(cluster.cores()).containsOnly(3);
    }

    @Test
    void aDeadNodeIsReplacedFromTheCopiesThatLive() {
        cluster.create("books", 4, 1, Map.of());
        cluster.silent.add("n0");
        cluster.run(6);

        drain("drain", "n0");
        cluster.run(3);

        assertThat(cluster.collection("books").shards())
                .allMatch(shard -> shard.inSync().size() == 2 && !shard.copies().contains("n0"));
    }

    @Test
    void aMoveWhoseTargetDiesFailsAndLeavesNothing() {
        cluster.create("books", 1, 0, Map.of());
        Shard before = cluster.collection("books").owners().getFirst();
        cluster.stall(true);
        cluster.submit("move", "books", new Goal.Moves(List.of(Move.core(0, before.primary(), "n3")), null));
        cluster.silent.add("n3");

        cluster.run(31);

        assertThat(((Progress.Failed) cluster.progress("move")).reason()).contains("on n3 has been away");
        assertThat(cluster.collection("books").owners().getFirst().copies()).isEqualTo(before.copies());
    }

    @Property
    void aMoveCancelledInAnyStepLeavesTheRightNumberOfCopies(@ForAll @IntRange(max = 1) int steps) {
        Simulation own = new Simulation(3);
        own.create("books", 1, 0, Map.of());
        own.submit(
                "move",
                "books",
                new Goal.Moves(
                        List.of(Move.core(
                                0, own.collection("books").owners().getFirst().primary(), "n2")),
                        null));
        IntStream.range(0, steps).forEach(_ -> own.step(_ -> {}));

        own.step(draft -> Cancellation.cancel(draft, "move"));
        own.run(1);

        assertThat(own.progress("move")).isEqualTo(new Progress.Cancelled());
        assertThat(own.collection("books").owners().getFirst().copies()).hasSize(1);
    }

    @Test
    void aDeadNodesReplicasAreRemadeAfterTheDelayWhereAnotherNodeCanTakeThem() {
        cluster.create("books", 4, 1, Map.of());
        cluster.create("patient", 4, 1, Map.of("index.unassigned.node_left.delayed_timeout", "1h"));
        cluster.create("everywhere", 1, cluster.nodes.size() - 1, Map.of());
        cluster.silent.add("n0");
        cluster.run(55);
        assertThat(cluster.collection("books").shards())
                .anyMatch(shard -> shard.copies().contains("n0"));

        cluster.run(10);

        assertThat(cluster.collection("books").shards())
                .allMatch(shard -> shard.inSync().size() == 2 && !shard.copies().contains("n0"));
        assertThat(cluster.collection("patient").shards())
                .anyMatch(shard -> shard.copies().contains("n0"));
        assertThat(cluster.collection("everywhere").shards())
                .allMatch(shard -> shard.copies().contains("n0"));
    }

    @Test
    void removingADeadNodeRemakesItsReplicas() {
        cluster.create("books", 4, 1, Map.of());
        assertThatThrownBy(() -> cluster.roster(roster -> roster.remove("n0"))).hasMessageContaining("is live");
        cluster.silent.add("n0");
        cluster.run(6);

        cluster.roster(roster -> roster.remove("n0"));
        cluster.run(1);

        assertThat(cluster.topology().nodes()).doesNotContainKey("n0");
        assertThat(cluster.collection("books").shards())
                .allMatch(shard -> shard.inSync().size() == 2);
    }

    @Test
    void aNodeWithTheOnlyCopyIsNotRemoved() {
        cluster.create("books", 4, 0, Map.of());
        cluster.silent.add("n0");
        cluster.run(6);

        assertThatThrownBy(() -> cluster.roster(roster -> roster.remove("n0")))
                .hasMessageContaining("only usable copy");
    }

    @Test
    void aRemovedNodeThatStillRunsStaysOut() {
        drain("drain", "n0");
        cluster.roster(roster -> roster.remove("n0"));
        assertThatThrownBy(() -> cluster.run(1)).hasMessageContaining("n0 was removed");

        cluster.silent.add("n0");
        cluster.run(1);
        assertThat(cluster.topology().nodes()).doesNotContainKey("n0");
    }

    @Test
    void missingReplicasAreAddedWhenANodeJoins() {
        cluster.create("books", 2, 4, Map.of());
        assertThat(cluster.collection("books").shards())
                .allMatch(shard ->
                        shard.state() == Shard.State.ACTIVE && shard.inSync().size() == 4);

        cluster.addNode();
        cluster.run(1);
        assertThat(cluster.collection("books").shards())
                .allMatch(shard -> shard.inSync().size() == 5);
    }
}
