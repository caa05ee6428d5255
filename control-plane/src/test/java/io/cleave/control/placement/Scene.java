package io.cleave.control.placement;

import io.cleave.control.Fixtures;
import io.cleave.control.state.Draft;
import io.cleave.model.control.CoreReport;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import java.util.Collection;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster to plan on: a draft, with made-up sizes and disks. */
final class Scene implements Usage {
    final Draft draft;
    List<Integer> quantiles = List.of();
    final Map<String, Disk> disks = new HashMap<>();
    ToLongFunction<CoreId> bytes = _ -> 1 << 20;

    /** One node for each letter, named n0, n1 and so on, in the zone of that letter. */
    Scene(String zones) {
        draft = Fixtures.draft(
                IntStream.range(0, zones.length())
                        .mapToObj(index -> Fixtures.node("n" + index, zones.substring(index, index + 1)))
                        .toList(),
                List.of());
    }

    static Scene random(Random random, int nodes) {
        int zones = 1 + random.nextInt(3);
        return new Scene(IntStream.range(0, nodes)
                .mapToObj(_ -> Character.toString('a' + random.nextInt(zones)))
                .collect(Collectors.joining()));
    }

    @Override
    public CoreReport.Size size(String node, CoreId core) {
        return new CoreReport.Size(1, 0, bytes.applyAsLong(core), 0, false);
    }

    @Override
    public List<Integer> hashQuantiles(String node, CoreId core) {
        return quantiles;
    }

    @Override
    public Disk disk(String node) {
        return disks.get(node);
    }

    PlanInput survey() {
        return draft.survey(this);
    }

    List<String> nodes() {
        return List.copyOf(draft.topology().nodes().keySet());
    }

    List<DocumentCollection> collections() {
        return List.copyOf(draft.topology().collections().values());
    }

    DocumentCollection put(DocumentCollection collection) {
        draft.put(collection);
        return collection;
    }

    /** Places a collection as the control plane would. */
    DocumentCollection create(String name, int shards, int replicas, Map<String, Object> settings) {
        Definition definition = Fixtures.definition(replicas, settings);
        return put(Fixtures.serving(name, definition, CopyPlanner.create(survey(), name, shards, definition)));
    }

    /** Places a collection anyhow on the given nodes. */
    DocumentCollection scatter(
            Random random, String name, int shards, int copies, List<String> nodes, Map<String, Object> settings) {
        return put(Fixtures.collection(
                name,
                settings,
                Stream.generate(() -> random.ints(0, nodes.size())
                                .distinct()
                                .limit(copies)
                                .mapToObj(nodes::get)
                                .toList())
                        .limit(shards)
                        .toList()));
    }

    /** Holds the moves to the rules, and makes them. */
    void apply(Map<String, List<Move>> moves) {
        moves.forEach((id, own) -> {
            DocumentCollection collection = draft.topology().collection(id);
            put(new MovePlanner(survey(), collection).check(own).outcome(collection));
        });
    }

    long zonesOf(Collection<String> copies) {
        return copies.stream().map(survey()::zoneOf).distinct().count();
    }

    /** The gap between the highest and the lowest count on any node. */
    int spread(ToIntFunction<String> count) {
        IntSummaryStatistics counts = nodes().stream().mapToInt(count).summaryStatistics();
        return counts.getMax() - counts.getMin();
    }

    /** Every layout of so many shards with so many copies each. */
    Stream<List<List<String>>> allLayouts(int shards, int copies) {
        if (shards == 0) {
            return Stream.of(List.of());
        }
        List<String> nodes = nodes();
        List<List<String>> choices = IntStream.range(0, 1 << nodes.size())
                .filter(mask -> Integer.bitCount(mask) == copies)
                .mapToObj(mask -> IntStream.range(0, nodes.size())
                        .filter(node -> (mask >> node & 1) == 1)
                        .mapToObj(nodes::get)
                        .toList())
                .toList();
        return allLayouts(shards - 1, copies)
                .flatMap(rest -> choices.stream()
                        .map(choice ->
                                Stream.concat(rest.stream(), Stream.of(choice)).toList()));
    }
}
