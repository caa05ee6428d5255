package io.cleave.ui;

import io.cleave.model.hash.HashRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A layout drawn over the hash space: one lane of shards, and one for each node with the ranges that it holds.
 *
 * @param moreNodes the lanes that were left out
 */
public record Picture(List<Piece> shards, List<Lane> lanes, int moreNodes) {
    private static final int MAX_LANES = 20;

    /** A shard of one routing value would otherwise have no width. */
    private static final double NARROWEST = 0.001;

    public record Lane(String node, List<Piece> pieces) {}

    public record Piece(HashRange range, String label, String style, String title) {
        public String x() {
            return percent(range.offset());
        }

        public String width() {
            return percent(Math.max(range.share(), NARROWEST));
        }

        public String middle() {
            return percent(range.offset() + range.share() / 2);
        }

        public boolean fitsLabel() {
            return range.share() * 25 >= 1;
        }

        private static String percent(double share) {
            return String.format(Locale.ROOT, "%.3f%%", 100 * share);
        }
    }

    /** With a lane for each of these nodes too, so that two pictures can be compared line by line. */
    public static Picture of(List<CoreRow> cores, Collection<String> alsoNodes) {
        Map<String, List<Piece>> byNode = new TreeMap<>();
        alsoNodes.forEach(node -> byNode.put(node, new ArrayList<>()));
        List<Piece> shards = new ArrayList<>();
        for (CoreRow core : cores) {
            String style = core.condition().tone() + (core.primary() ? " primary" : "");
            String role = core.primary() ? "Primary of " : "Replica of ";
            byNode.computeIfAbsent(core.node(), _ -> new ArrayList<>())
                    .add(new Piece(core.range(), core.label(), style, role + core.range()));
            if (core.primary()) {
                shards.add(new Piece(
                        core.range(), core.label(), "range", core.range().toString()));
            }
        }
        return new Picture(
                shards,
                byNode.entrySet().stream()
                        .limit(MAX_LANES)
                        .map(lane -> new Lane(lane.getKey(), lane.getValue()))
                        .toList(),
                Math.max(0, byNode.size() - MAX_LANES));
    }
}
