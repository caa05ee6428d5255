package io.cleave.model.hash;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How a collection's weight, which is its bytes or its load, lies over the points. Custom routing can pile it on a few hashes. */
public final class HashSpread {
    public static final int QUANTILES = 256;

    /** Even ranges split and merge along each other's edges, so they are kept unless others are better by this much. */
    private static final double WORTH_UNEVEN_RANGES = 1.15;

    /**
     * One shard's weight.
     *
     * @param quantiles routing hashes in order, each ending an equal share of the weight; none if it is spread evenly
     */
    public record Part(HashRange range, long weight, List<Integer> quantiles) {}

    public record Weighted(int hash, double weight) {}

    /** The weight up to and including a point. Between two of these it grows evenly. */
    private final NavigableMap<Long, Double> weightThrough = new TreeMap<>();

    private final boolean even;
    private final boolean cutsValues;

    /**
     * The parts tile the points, in order.
     *
     * @param cutsValues whether a routing value that is heavier than a shard should be may be divided
     */
    public HashSpread(List<Part> parts, boolean cutsValues) {
        this.cutsValues = cutsValues;
        even = parts.stream().allMatch(part -> part.quantiles.isEmpty());
        weightThrough.put(HashRange.ALL.first(), 0.0);
        double before = 0;
        for (Part part : parts) {
            add(part, before);
            before += (double) part.weight;
            weightThrough.put(part.range.last(), before);
        }
    }

    /** A hash that ends several shares holds them itself, spread evenly over its ids. Only the first lies on the way to it. */
    private void add(Part part, double before) {
        for (int share = 0; share < part.quantiles.size(); share++) {
            int hash = part.quantiles.get(share);
            HashRange value = HashRange.ofHashes(hash, hash);
            if (value.overlaps(part.range)) {
                double each = (double) part.weight / part.quantiles.size();
                if (share > 0 && part.quantiles.get(share - 1) == hash && value.first() > part.range.first()) {
                    weightThrough.putIfAbsent(value.first() - 1, before + each * share);
                }
                weightThrough.put(Math.min(value.last(), part.range.last()), before + each * (share + 1));
            }
        }
    }

    /** The quantiles of a {@link Part} with these weights; none if they add up to nothing. */
    public static List<Integer> quantilesOf(List<Weighted> weights) {
        double total = weights.stream().mapToDouble(Weighted::weight).sum();
        List<Integer> quantiles = new ArrayList<>();
        double passed = 0;
        for (Weighted next :
                weights.stream().sorted(Comparator.comparingInt(Weighted::hash)).toList()) {
            passed += next.weight;
            // The slack keeps rounding from losing the last one.
            while (total > 0 && quantiles.size() + 1 <= passed * QUANTILES / total + 1e-6) {
                quantiles.add(next.hash);
            }
        }
        return quantiles;
    }

    public long weightIn(HashRange range) {
        return Math.round(through(range.last()) - before(range.first()));
    }

    private double before(long point) {
        return point == HashRange.ALL.first() ? 0 : through(point - 1);
    }

    private double through(long point) {
        Map.Entry<Long, Double> low = weightThrough.floorEntry(point);
        Map.Entry<Long, Double> high = weightThrough.ceilingEntry(point);
        double way = low.equals(high)
                ? 0
                : HashRange.distance(low.getKey(), point) / HashRange.distance(low.getKey(), high.getKey());
        return low.getValue() + (high.getValue() - low.getValue()) * way;
    }

    /** Ranges that tile the points and hold about equal weights. */
    public List<HashRange> split(int parts) {
        List<HashRange> evenRanges = HashRange.ALL.split(parts);
        if (even) {
            return evenRanges;
        }
        List<HashRange> ranges = split(HashRange.ALL, parts);
        return isMuchBetter(ranges, evenRanges) ? ranges : evenRanges;
    }

    /** The same within one range. There are fewer if it has too few points, or too few routing values that may not be cut. */
    public List<HashRange> split(HashRange whole, int parts) {
        double end = through(whole.last());
        double fair = (end - before(whole.first())) / parts;
        List<HashRange> ranges = new ArrayList<>();
        long first = whole.first();
        for (int left = parts; left > 1 && first < whole.last(); left--) {
            double start = before(first);
            long last = cut(start + (end - start) / left, new HashRange(first, whole.last() - 1), left - 1, fair);
            if (last >= whole.last()) {
                break;
            }
            ranges.add(new HashRange(first, last));
            first = last + 1;
        }
        ranges.add(new HashRange(first, whole.last()));
        return ranges;
    }

    /** Where to end a range so that the weight through it comes closest to the goal, with room for this many after it. */
    private long cut(double goal, HashRange within, int following, double fair) {
        long point = firstReaching(goal, within);
        int hash = HashRange.hashAt(point);
        HashRange value = HashRange.ofHashes(hash, hash);
        if (cutsValues && point < within.last() && weightIn(value) > fair) {
            return point;
        }
        boolean shortIsCloser = value.first() > within.first()
                && before(value.first()) > before(within.first())
                && goal - before(value.first()) < through(value.last()) - goal;
        int last = (int)
                Math.max(within.min(), Math.min(hash - (shortIsCloser ? 1L : 0L), (long) within.max() - following));
        return HashRange.ofHashes(last, last).last();
    }

    private long firstReaching(double goal, HashRange within) {
        long low = within.first();
        long high = within.last();
        while (low < high) {
            long middle = low + ((high - low) >>> 1);
            if (through(middle) < goal) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Whether the first ranges are so much more equal than the second that they are worth building. */
    public boolean isMuchBetter(List<HashRange> ranges, List<HashRange> others) {
        return imbalance(others) > WORTH_UNEVEN_RANGES * imbalance(ranges);
    }

    /** In proportion to the weight of the shard that the average byte is in. */
    private double imbalance(List<HashRange> ranges) {
        return ranges.stream()
                .mapToDouble(range -> Math.pow((double) weightIn(range), 2))
                .sum();
    }
}
