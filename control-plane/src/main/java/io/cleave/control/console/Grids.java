package io.cleave.control.console;

import static java.util.Objects.requireNonNullElse;

import io.cleave.control.placement.Load;
import io.cleave.ui.CoreRow;
import io.cleave.ui.Grid;
import io.cleave.ui.NodeRow;
import io.cleave.ui.Slice;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses what the overview's grid shows of a cluster that may be far too large for it. */
final class Grids {
    static final int ROWS = 25;
    static final int COLUMNS = 10;

    private Grids() {}

    static Grid of(ClusterSnapshot scene, String collectionFilter, String nodeFilter, int from) {
        List<NodeRow> matching =
                scene.nodes(nodeFilter).stream().filter(NodeRow::holdsData).toList();
        Set<String> names = matching.stream().map(NodeRow::name).collect(Collectors.toSet());
        Slice<ClusterSnapshot.Ranked> page = Slice.of(
                scene.collections(collectionFilter).stream()
                        .filter(ranked -> nodeFilter.isBlank()
                                || ranked.collection()
                                        .shards()
                                        .anyMatch(shard -> !Collections.disjoint(names, shard.copies())))
                        .toList(),
                from,
                ROWS);
        Load load = Load.of(
                page.items().stream().flatMap(ranked -> ranked.collection().shards()));
        // Nodes in trouble first, and then those that hold the most of these collections.
        List<NodeRow> columns = matching.stream()
                .sorted(Comparator.comparing((NodeRow node) -> node.live() && !node.shortOfDisk())
                        .thenComparingInt(node -> -load.cores(node.name())))
                .limit(COLUMNS)
                .sorted(Comparator.comparing(NodeRow::zone).thenComparing(NodeRow::name))
                .toList();
        return new Grid(columns, matching.size(), page.map(ranked -> row(scene, ranked, columns)));
    }

    private static Grid.Row row(ClusterSnapshot scene, ClusterSnapshot.Ranked ranked, List<NodeRow> columns) {
        Map<String, List<CoreRow>> byNode = scene.cores(ranked.collection()).stream()
                .collect(Collectors.groupingBy(CoreRow::node, HashMap::new, Collectors.toList()));
        List<Grid.Cell> cells = columns.stream()
                .map(node -> Grid.Cell.of(requireNonNullElse(byNode.remove(node.name()), List.of())))
                .toList();
        return new Grid.Row(
                scene.row(ranked),
                cells,
                byNode.values().stream().mapToLong(List::size).sum());
    }
}
