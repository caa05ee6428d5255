package io.cleave.ui;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Cores by collection and node: as many of each as a person can take in.
 *
 * @param nodesInAll how many nodes match the filter, of which {@code nodes} are shown
 */
public record Grid(List<NodeRow> nodes, int nodesInAll, Slice<Row> rows) {
    private static final int CORES_IN_A_CELL = 16;

    /** The cells are in the order of the nodes; {@code elsewhere} counts the cores on nodes that are not shown. */
    public record Row(CollectionRow collection, List<Cell> cells, long elsewhere) {}

    public record Cell(List<CoreRow> cores, int more, long bytes) {
        /** If they do not all fit, those that need attention stay. */
        public static Cell of(List<CoreRow> all) {
            List<CoreRow> shown = all.size() <= CORES_IN_A_CELL
                    ? all
                    : all.stream()
                            .sorted(Comparator.comparing(CoreRow::condition).reversed())
                            .limit(CORES_IN_A_CELL)
                            .toList();
            return new Cell(
                    shown,
                    all.size() - shown.size(),
                    all.stream().mapToLong(core -> core.size().bytes()).sum());
        }
    }

    public record Zone(String name, int nodes) {}

    public List<Zone> zones() {
        Map<String, Integer> counts = new LinkedHashMap<>();
        nodes.forEach(node -> counts.merge(node.zone(), 1, Integer::sum));
        return counts.entrySet().stream()
                .map(zone -> new Zone(zone.getKey(), zone.getValue()))
                .toList();
    }
}
