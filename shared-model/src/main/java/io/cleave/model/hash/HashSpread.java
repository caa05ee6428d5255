package io.cleave.model.hash;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How a collection's bytes lie over the hash space. Custom routing can pile them on a few hashes. */
public final class HashSpread {
    /** Even ranges split and merge along each other's edges, so they are kept unless others are better by this much. */
    private static final double WORTH_UNEVEN_RANGES = 1.15;

    /**
     * One shard's bytes.
     *
     * @param quantiles hashes in order, each ending an equal share of the bytes; none if the bytes are spread evenly
     */
    public record Part(HashRange range, long bytes, List<Integer> quantiles) {}

    /** The bytes up to and including a hash. Between two of these they grow evenly. */
    private final NavigableMap<Long, Double> bytesThrough = new TreeMap<>(Map.of(Integer.MIN_VALUE - 1L, 0.0));

    private final boolean even;

    /** The parts tile the hash space, in order. */
    public HashSpread(List<Part> parts) {
        even = parts.stream().allMatch(part -> part.quantiles.isEmpty());
        double before = 0;
        for (Part part : parts) {
            for (int share = 1; share <= part.quantiles.size(); share++) {
                long hash = part.quantiles.get(share - 1);
                double through = before + (double) part.bytes * share / part.quantiles.size();
                Double firstShare = bytesThrough.put(hash, through);
                if (firstShare != null) {
                    // A hash that ends several shares holds them itself, and none of them lies on the way to it.
                    bytesThrough.putIfAbsent(hash - 1, firstShare);
                }
            }
            before += (double) part.bytes;
            bytesThrough.put((long) part.range.max(), before);
        }
    }

    public long bytesIn(HashRange range) {
        return Math.round(through(range.max()) - through(range.min() - 1L));
    }

    private double through(long hash) {
        Map.Entry<Long, Double> low = bytesThrough.floorEntry(hash);
        Map.Entry<Long, Double> high = bytesThrough.ceilingEntry(hash);
        double way = low.equals(high) ? 0 : (double) (hash - low.getKey()) / (double) (high.getKey() - low.getKey());
        return low.getValue() + (high.getValue() - low.getValue()) * way;
    }

    /** Ranges that tile the hash space and hold about equal bytes. One hash is never divided, however much it holds. */
    public List<HashRange> split(int parts) {
        List<HashRange> evenRanges = HashRange.ALL.split(parts);
        if (even) {
            return evenRanges;
        }
        List<HashRange> ranges = new ArrayList<>();
        long min = Integer.MIN_VALUE;
        for (int left = parts; left > 1; left--) {
            double before = through(min - 1);
            long max =
                    nearest(before + (through(Integer.MAX_VALUE) - before) / left, min, Integer.MAX_VALUE - left + 1L);
            ranges.add(new HashRange((int) min, (int) max));
            min = max + 1;
        }
        ranges.add(new HashRange((int) min, Integer.MAX_VALUE));
        return imbalance(evenRanges) > WORTH_UNEVEN_RANGES * imbalance(ranges) ? ranges : evenRanges;
    }

    /** The hash, within these bounds, up to which the bytes come closest to the goal. */
    private long nearest(double goal, long min, long max) {
        long low = min;
        long high = max;
        while (low < high) {
            long middle = low + (high - low) / 2;
            if (through(middle) < goal) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        boolean shortIsCloser = low > min && goal - through(low - 1) < through(low) - goal;
        return shortIsCloser && through(low - 1) > through(min - 1) ? low - 1 : low;
    }

    /** The size of the shard that the average byte is in. */
    private double imbalance(List<HashRange> ranges) {
        return ranges.stream()
                        .mapToDouble(range -> Math.pow((double) bytesIn(range), 2))
                        .sum()
                / Math.max(1, through(Integer.MAX_VALUE));
    }
}
