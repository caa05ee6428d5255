package io.cleave.control.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.Fixtures;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ReshardPlannerTest {
    private static final long GB = 1L << 30;

    @Property(tries = 100, seed = "3")
    void aChainOfReshardsKeepsEveryCopyAndEveryEqualRange(@ForAll Random random) {
        Scene scene = Scene.random(random, 2 + random.nextInt(5));
        DocumentCollection collection = scene.create("books", 1 + random.nextInt(8), 1, Map.of());
        for (int step = 0; step < 4; step++) {
            int shards = 1 + random.nextInt(20);
            List<HashRange> before =
                    collection.owners().stream().map(Shard::range).toList();

            Plan plan = new ReshardPlanner(scene.survey(), collection).plan(shards);
            collection = scene.put(plan.outcome(collection));

            assertThat(plan.targets()).noneMatch(target -> before.contains(target.range()));
            assertThat(collection.owners()).hasSize(shards).allSatisfy(shard -> {
                assertThat(shard.copies()).hasSize(2);
                assertThat(scene.zonesOf(shard.copies())).isEqualTo(Math.min(2, scene.zonesOf(scene.nodes())));
            });
        }
    }

    @Property(tries = 100, seed = "4")
    void sendsNoMoreBytesThanAnyEquallyEvenLayout(@ForAll Random random) {
        Scene scene = new Scene("aaaa".substring(random.nextInt(2)));
        DocumentCollection books = scene.scatter(random, "books", 1 + random.nextInt(3), 2, scene.nodes(), Map.of());
        List<HashRange> ranges = HashRange.ALL.split(4);
        ToLongFunction<List<List<String>>> sent = layout -> IntStream.range(0, 4)
                .mapToLong(target -> layout.get(target).stream()
                                .flatMap(node -> books.owners().stream()
                                        .filter(source -> source.range().overlaps(ranges.get(target))
                                                && !source.copies().contains(node)))
                                .count()
                        << 20)
                .sum();
        long least = scene.allLayouts(4, 2)
                .filter(layout -> scene.spread(node -> (int) layout.stream()
                                .filter(shard -> shard.contains(node))
                                .count())
                        <= 1)
                .mapToLong(sent)
                .min()
                .orElseThrow();

        assertThat(new ReshardPlanner(scene.survey(), books).plan(4).bytesToSend())
                .isEqualTo(least);
    }

    @Test
    void aSplitsPrimariesStartWhereTheirSourcesAre() {
        Scene scene = new Scene("abc");
        DocumentCollection books = scene.create("books", 2, 1, Map.of());

        assertThat(new ReshardPlanner(scene.survey(), books).plan(4).targets())
                .hasSize(4)
                .allMatch(target -> books.ownerOf(target.range().min(), "id")
                        .copies()
                        .contains(target.nodes().getFirst()));
    }

    @Test
    void keepsAShardWhoseRangeStays() {
        Scene scene = new Scene("a");
        List<HashRange> halves = HashRange.ALL.split(2);
        List<Placement> uneven = Stream.concat(Stream.of(halves.getFirst()), halves.getLast().split(2).stream())
                .map(range -> new Placement(range, List.of("n0")))
                .toList();
        DocumentCollection books = scene.put(Fixtures.serving("books", Fixtures.definition(0, Map.of()), uneven));

        assertThat(new ReshardPlanner(scene.survey(), books).plan(2).targets())
                .extracting(Placement::range)
                .containsExactly(halves.getLast());
    }

    @Test
    void refusesWithoutTheDiskToFetchAndSettle() {
        Scene scene = new Scene("ab");
        scene.bytes = _ -> 100 * GB;
        DocumentCollection books = scene.put(Fixtures.collection("books", Map.of(), List.of(List.of("n0"))));
        scene.disks.put("n0", new Usage.Disk(80 * GB, 1000 * GB));
        scene.disks.put("n1", new Usage.Disk(80 * GB, 1000 * GB));

        assertThatThrownBy(() -> new ReshardPlanner(scene.survey(), books).plan(2))
                .hasMessageContaining("[disk_space] n1 needs 125gb and has 80gb free");
    }

    @Test
    void aSizeCapCountsTheFullestRange() {
        Scene scene = new Scene("a");
        scene.bytes = core -> core.shard() == 0 ? 3 * GB : GB;
        ShardSizes sizes = new ShardSizes(scene.survey(), scene.create("books", 2, 0, Map.of()));

        assertThat(sizes.fewestUnder(4 * GB, 1)).hasValue(1);
        assertThat(sizes.fewestUnder(GB + 10, 1)).hasValue(6);
        assertThat(sizes.fewestUnder(GB + 10, 9)).hasValue(9);
        assertThat(sizes.fewestUnder(1024, 1)).isEmpty();
    }

    @Test
    void skewedHashesStillGiveEqualShards() {
        Scene scene = new Scene("a");
        DocumentCollection books = scene.create("books", 1, 0, Map.of());
        scene.quantiles =
                IntStream.rangeClosed(1, 100).map(share -> share * 1000).boxed().toList();

        assertThat(new ReshardPlanner(scene.survey(), books).plan(4).targets())
                .hasSize(4)
                .allSatisfy(target -> assertThat(scene.quantiles.stream()
                                .filter(hash -> target.range().contains(hash, "id")))
                        .hasSizeBetween(24, 26));
    }

    @Test
    void plansTheLargestReshardOnALargeCluster() {
        Scene scene = new Scene("abcde".repeat(20));
        DocumentCollection books = scene.create("books", 100, 1, Map.of());

        DocumentCollection after =
                new ReshardPlanner(scene.survey(), books).plan(1024).outcome(books);

        assertThat(scene.spread(Load.of(after.shards())::cores)).isEqualTo(1);
    }
}
