package io.cleave.control.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.Fixtures;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CopyPlannerTest {
    @Property(tries = 200, seed = "1")
    void spreadsCoresAndPrimariesEvenly(@ForAll Random random) {
        int nodes = 1 + random.nextInt(9);
        Scene scene = new Scene(random.nextBoolean() ? "a".repeat(nodes) : "abcdefghi".substring(0, nodes));
        scene.scatter(random, "other", 1 + random.nextInt(9), 1, scene.nodes(), Map.of());
        int replicas = random.nextInt(4);

        DocumentCollection created = scene.create("books", 1 + random.nextInt(30), replicas, Map.of());

        Load load = Load.of(created.shards());
        assertThat(created.owners())
                .allSatisfy(shard -> assertThat(shard.copies()).hasSize(Math.min(nodes, replicas + 1)));
        assertThat(scene.spread(load::cores)).isLessThanOrEqualTo(1);
        assertThat(scene.spread(load::primaries)).isLessThanOrEqualTo(1);
    }

    @Property(tries = 200, seed = "2")
    void findsALayoutAndItsZonesWheneverBruteForceDoes(@ForAll Random random) {
        Scene scene = Scene.random(random, 2 + random.nextInt(4));
        int shards = 1 + random.nextInt(4);
        int copies = 1 + random.nextInt(Math.min(3, scene.nodes().size()));
        int cap = 1 + random.nextInt(3);
        String excluded = "n" + random.nextInt(8);
        Predicate<List<List<String>>> valid = layout -> scene.nodes().stream()
                .allMatch(node ->
                        layout.stream().filter(shard -> shard.contains(node)).count()
                                <= (node.equals(excluded) ? 0 : cap));
        Predicate<List<List<String>>> apart =
                layout -> layout.stream().allMatch(shard -> scene.zonesOf(shard) == copies);
        List<List<List<String>>> solutions =
                scene.allLayouts(shards, copies).filter(valid).toList();
        Map<String, Object> settings = Map.of(
                Policy.CORES_PER_NODE,
                cap,
                Policy.PREFIX + "exclude._name",
                excluded,
                Policy.STRATEGY,
                random.nextBoolean() ? "balanced" : "az_aware");

        if (scene.allLayouts(shards, 1).noneMatch(valid)) {
            assertThatThrownBy(() -> scene.create("books", shards, copies - 1, settings))
                    .hasMessageContaining("[cores_per_node]");
            return;
        }
        List<List<String>> layout = scene.create("books", shards, copies - 1, settings).owners().stream()
                .map(shard -> List.copyOf(shard.copies()))
                .toList();

        assertThat(valid).accepts(layout);
        assertThat(layout.stream().allMatch(shard -> shard.size() == copies)).isEqualTo(!solutions.isEmpty());
        assertThat(apart.test(layout)).isEqualTo(solutions.stream().anyMatch(apart));
    }

    @Test
    void doesNotPileANewCollectionOnAnEmptyNode() {
        Scene scene = new Scene("aaa");
        scene.create("old", 30, 1, Map.of());
        scene.draft.put(Fixtures.node("n3", "a"));

        assertThat(Load.of(scene.create("new", 13, 0, Map.of()).shards()).cores("n3"))
                .isEqualTo(4);
    }

    @Test
    void aNodeWithoutTheDataRoleTakesNoCore() {
        Scene scene = new Scene("a");
        scene.draft.put(new Node("gate", "folder", "127.0.0.1", 1, 2, "b", Map.of(), Set.of(), true));

        assertThat(Load.of(scene.create("books", 4, 1, Map.of()).shards()).cores("gate"))
                .isZero();
        assertThatThrownBy(() -> scene.create("films", 2, 0, Map.of(Policy.STRATEGY, "unused")))
                .hasMessageContaining("[data_role] gate");
    }

    @Test
    void leastUsedFillsTheEmptiestNodes() {
        Scene scene = new Scene("aaa");
        scene.put(Fixtures.collection("old", Map.of(), Collections.nCopies(4, List.of("n0", "n1"))));

        assertThat(Load.of(scene.create("new", 4, 0, Map.of(Policy.STRATEGY, "LEAST_USED"))
                                .shards())
                        .cores("n2"))
                .isEqualTo(4);
    }

    @Test
    void azAwareEvensZonesBeforeNodes() {
        Scene scene = new Scene("aaab");

        assertThat(Load.of(scene.create("books", 6, 0, Map.of(Policy.STRATEGY, "az_aware"))
                                .shards())
                        .cores("n3"))
                .isEqualTo(3);
    }

    @Test
    void unusedRefusesTooFewNodes() {
        assertThatThrownBy(() -> new Scene("abc").create("books", 2, 1, Map.of(Policy.STRATEGY, "unused")))
                .hasMessageContaining("[unused_node]")
                .hasMessageContaining("would hold 2 cores");
    }

    @Test
    void aRefusalNamesEachNodesRuleAndValues() {
        Scene scene = new Scene("abaa");
        scene.disks.put("n0", new Usage.Disk(1L << 30, 100L << 30));
        scene.draft.putInEntry(DrainedNodes.ENTRY, "n2", true);
        scene.draft.put(Fixtures.node("n3", "a").withLive(false));

        assertThatThrownBy(() -> scene.create("books", 1, 0, Map.of(Policy.PREFIX + "require.zone", "a")))
                .hasMessageContainingAll(
                        "[disk_watermark] n0 has 1gb free",
                        "watermark.low keeps 15gb",
                        "[node_filter] index.routing.allocation.require.zone is [a] and n1 has [b]",
                        "[drained_node] n2",
                        "[live_node] n3");
    }

    @Test
    void addsMissingReplicasOnlyWhileAllocationIsEnabled() {
        Scene scene = new Scene("ab");
        scene.draft.putInEntry(ClusterSettings.ENTRY, ClusterSettings.ALLOCATION, "primaries");
        DocumentCollection books = scene.create("books", 2, 1, Map.of());
        assertThat(CopyPlanner.fitReplicas(scene.survey(), books).owners())
                .allMatch(shard -> shard.copies().size() == 1);

        scene.draft.removeEntry(ClusterSettings.ENTRY);
        assertThat(CopyPlanner.fitReplicas(scene.survey(), books).owners())
                .allMatch(shard -> shard.copies().size() == 2 && shard.inSync().size() == 1);
    }

    @Test
    void dropsTheReplicaThatSharesAZone() {
        Scene scene = new Scene("aab");
        DocumentCollection books = scene.put(Fixtures.collection("books", Map.of(), List.of(List.of("n0", "n1", "n2")))
                .withDefinition(Fixtures.definition(1, Map.of())));

        assertThat(CopyPlanner.fitReplicas(scene.survey(), books)
                        .owners()
                        .getFirst()
                        .copies())
                .containsExactly("n0", "n2");
    }
}
