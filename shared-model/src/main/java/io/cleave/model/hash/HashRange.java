package io.cleave.model.hash;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;

/** The routing hashes from {@code min} to {@code max}, both included. */
public record HashRange(int min, int max) {
    public static final HashRange ALL = new HashRange(Integer.MIN_VALUE, Integer.MAX_VALUE);

    public HashRange {
        if (min > max) {
            throw new IllegalArgumentException("the range %d to %d is empty".formatted(min, max));
        }
    }

    /** The 32-bit murmur3 hash of a routing value's UTF-8 bytes. Stored documents depend on it: it never changes. */
    public static int hash(String routing) {
        return MurmurHash3.hash32x86(routing.getBytes(StandardCharsets.UTF_8));
    }

    /** Whether the ranges, in this order, cover every hash exactly once. */
    public static boolean tile(List<HashRange> ranges) {
        long next = Integer.MIN_VALUE;
        for (HashRange range : ranges) {
            if (range.min != next) {
                return false;
            }
            next = range.max + 1L;
        }
        return next == Integer.MAX_VALUE + 1L;
    }

    /** Cuts this range into parts whose sizes differ by at most one. */
    public List<HashRange> split(int parts) {
        return LongStream.range(0, parts)
                .mapToObj(part -> new HashRange(
                        (int) (min + size() * part / parts), (int) (min + size() * (part + 1) / parts - 1)))
                .toList();
    }

    public long size() {
        return (long) max - min + 1;
    }

    public boolean contains(int hash) {
        return min <= hash && hash <= max;
    }

    /** How many hashes lie in both ranges. */
    public long overlap(HashRange other) {
        return Math.max(0, (long) Math.min(max, other.max) - Math.max(min, other.min) + 1);
    }

    @Override
    public String toString() {
        return "%08x-%08x".formatted(min, max);
    }
}
