package io.cleave.control.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.Fixtures;
import io.cleave.model.topology.DocumentCollection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RedistributionTest {
    private static Map<String, List<Move>> plan(Scene scene, Evenness evenness) {
        return Redistribution.plan(scene.survey(), scene.collections(), true, evenness);
    }

    static long count(Map<String, List<Move>> moves, Move.Kind kind) {
        return moves.values().stream()
                .flatMap(List::stream)
                .filter(move -> move.kind() == kind)
                .count();
    }

    /** What the nodes hold above their share, or lack below it, whichever is more. */
    static long lowerBound(Scene scene) {
        int[] cores =
                scene.nodes().stream().mapToInt(scene.survey().load()::cores).toArray();
        int total = IntStream.of(cores).sum();
        return Math.max(
                IntStream.of(cores)
                        .map(count -> Math.max(0, count - Math.ceilDiv(total, cores.length)))
                        .sum(),
                IntStream.of(cores)
                        .map(count -> Math.max(0, total / cores.length - count))
                        .sum());
    }

    private static Scene lopsided() {
        Scene scene = new Scene("aaaa");
        scene.put(Fixtures.collection("books", Map.of(), Collections.nCopies(12, List.of("n0"))));
        return scene;
    }

    @Property(tries = 200, seed = "5")
    void evensOutWithTheFewestMoves(@ForAll Random random) {
        Scene scene = new Scene("a".repeat(3 + random.nextInt(6)));
        List<String> used =
                scene.nodes().subList(0, 2 + random.nextInt(scene.nodes().size() - 1));
        IntStream.range(0, 1 + random.nextInt(4))
                .forEach(index -> scene.scatter(random, "c" + index, 1 + random.nextInt(8), 2, used, Map.of()));
        long bound = lowerBound(scene);

        Map<String, List<Move>> moves = plan(scene, Evenness.FULL);
        scene.apply(moves);

        assertThat(count(moves, Move.Kind.CORE)).isEqualTo(bound);
        assertThat(scene.spread(scene.survey().load()::cores)).isLessThanOrEqualTo(1);
        assertThat(scene.spread(scene.survey().load()::primaries)).isLessThanOrEqualTo(1);
    }

    @Property(tries = 500, seed = "6")
    void obeysTheRulesAndThenMovesNothing(@ForAll Random random) {
        Scene scene = Scene.random(random, 4 + random.nextInt(5));
        scene.bytes = core -> (long) Math.floorMod(core.hashCode() * 7919, 50) << 30;
        for (int index = 0; index < 4; index++) {
            Map<String, Object> settings = Map.of(
                    Policy.PREFIX + "exclude._name",
                    "n" + random.nextInt(12),
                    Policy.STRATEGY,
                    List.of("balanced", "least_used", "az_aware").get(random.nextInt(3)));
            scene.scatter(random, "c" + index, 1 + random.nextInt(6), 1 + random.nextInt(2), scene.nodes(), settings);
        }
        String drained = "n" + random.nextInt(12);
        scene.draft.putInEntry(DrainedNodes.ENTRY, drained, true);

        scene.apply(plan(scene, Evenness.FULL));

        for (DocumentCollection collection : scene.collections()) {
            String excluded = (String) collection.definition().settings().get(Policy.PREFIX + "exclude._name");
            long zones = scene.zonesOf(scene.nodes().stream()
                    .filter(node -> !node.equals(drained) && !node.equals(excluded))
                    .toList());
            assertThat(collection.owners()).allSatisfy(shard -> {
                assertThat(shard.copies())
                        .hasSize(collection.definition().replicas() + 1)
                        .doesNotContain(drained, excluded);
                if (Policy.of(collection.definition()).strategy() != AllocationStrategy.LEAST_USED) {
                    assertThat(scene.zonesOf(shard.copies()))
                            .isEqualTo(Math.min(zones, shard.copies().size()));
                }
            });
        }
        assertThat(plan(scene, Evenness.FULL)).isEmpty();
    }

    @Test
    void passesACoreAlongWhereTheDirectWayIsBarred() {
        Scene scene = new Scene("aaa");
        scene.put(Fixtures.collection(
                "picky", Map.of(Policy.PREFIX + "exclude._name", "n2"), Collections.nCopies(2, List.of("n0"))));
        scene.put(Fixtures.collection("easy", Map.of(), List.of(List.of("n1"))));

        assertThat(plan(scene, Evenness.FULL))
                .isEqualTo(
                        Map.of("picky", List.of(Move.core(0, "n0", "n1")), "easy", List.of(Move.core(0, "n1", "n2"))));
    }

    @Test
    void swapsCoresToEvenOutDisks() {
        Scene scene = new Scene("aa");
        scene.put(Fixtures.collection("large", Map.of(), Collections.nCopies(2, List.of("n0"))));
        scene.put(Fixtures.collection("small", Map.of(), Collections.nCopies(2, List.of("n1"))));
        scene.bytes = core -> core.collectionId().equals("large") ? 50L << 30 : 1;

        assertThat(plan(scene, Evenness.FULL))
                .isEqualTo(
                        Map.of("large", List.of(Move.core(0, "n0", "n1")), "small", List.of(Move.core(0, "n1", "n0"))));
    }

    @Test
    void stopsAtItsKnobs() {
        assertThat(count(plan(lopsided(), new Evenness(2, 0, Evenness.NO_LIMIT, Set.of())), Move.Kind.CORE))
                .isEqualTo(2);
        assertThat(count(plan(lopsided(), new Evenness(Evenness.NO_LIMIT, 0, 8, Set.of())), Move.Kind.CORE))
                .isEqualTo(4);
        assertThat(count(
                        plan(lopsided(), new Evenness(Evenness.NO_LIMIT, 1, Evenness.NO_LIMIT, Set.of())),
                        Move.Kind.CORE))
                .isEqualTo(3);
        assertThatThrownBy(() -> plan(lopsided(), new Evenness(Evenness.NO_LIMIT, 0, 2, Set.of())))
                .hasMessageContaining("[max_cores_per_node] is 2");
    }

    @Test
    void plansAHundredThousandCoresCloseToTheLowerBound() {
        Scene scene = LargeCluster.withCollections(5000);
        long bound = lowerBound(scene);

        Map<String, List<Move>> moves = plan(scene, Evenness.FULL);
        scene.apply(moves);

        assertThat(count(moves, Move.Kind.CORE)).isBetween(bound, bound * 11 / 10);
        assertThat(scene.spread(scene.survey().load()::cores)).isLessThanOrEqualTo(1);
    }
}
