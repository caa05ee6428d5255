package io.cleave.model.hash;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * The <em>points</em> from {@code first} to {@code last}, both included. A document's point is its routing hash and then the
 * hash of its id, so a range can end within one routing value. Most hold each of their routing values whole.
 */
public record HashRange(long first, long last) {
    public static final HashRange ALL = new HashRange(Long.MIN_VALUE, Long.MAX_VALUE);

    private static final long LAST_ID = 0xFFFF_FFFFL;
    private static final double POINTS = 0x1p64;

    /** The stored form. An end that cuts no routing value has no hash of an id. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Stored(
            int min,
            int max,
            @Nullable Long minId,
            @Nullable Long maxId) {}

    public HashRange {
        if (first > last) {
            throw new IllegalArgumentException("the range %d to %d is empty".formatted(first, last));
        }
    }

    /** All documents with these routing hashes. */
    public static HashRange ofHashes(int min, int max) {
        return new HashRange(point(min, 0), point(max, LAST_ID));
    }

    /** All documents with this routing value. */
    public static HashRange ofRouting(String routing) {
        return ofHashes(hash(routing), hash(routing));
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static HashRange of(Stored stored) {
        return new HashRange(
                point(stored.min, requireNonNullElse(stored.minId, 0L)),
                point(stored.max, requireNonNullElse(stored.maxId, LAST_ID)));
    }

    @JsonValue
    public Stored stored() {
        return new Stored(min(), max(), cutsFirst() ? first & LAST_ID : null, cutsLast() ? last & LAST_ID : null);
    }

    /** The 32-bit murmur3 hash of a routing value's or an id's UTF-8 bytes. Stored documents depend on it: it never changes. */
    public static int hash(String routing) {
        return MurmurHash3.hash32x86(routing.getBytes(StandardCharsets.UTF_8));
    }

    public static long point(int routingHash, String id) {
        return point(routingHash, Integer.toUnsignedLong(hash(id)));
    }

    private static long point(int routingHash, long idHash) {
        return (long) routingHash << Integer.SIZE | idHash;
    }

    /** The routing hash of a point. */
    public static int hashAt(long point) {
        return (int) (point >> Integer.SIZE);
    }

    /** Whether the ranges, in this order, cover every point exactly once. */
    public static boolean tile(List<HashRange> ranges) {
        for (int next = 1; next < ranges.size(); next++) {
            long end = ranges.get(next - 1).last;
            if (end == ALL.last || ranges.get(next).first != end + 1) {
                return false;
            }
        }
        return !ranges.isEmpty() && ranges.getFirst().first == ALL.first && ranges.getLast().last == ALL.last;
    }

    /** The lowest routing hash, which the range may hold only in part. */
    public int min() {
        return hashAt(first);
    }

    public int max() {
        return hashAt(last);
    }

    private boolean cutsFirst() {
        return (first & LAST_ID) != 0;
    }

    private boolean cutsLast() {
        return (last & LAST_ID) != LAST_ID;
    }

    /** Whether a routing value lies partly in this range and partly outside. */
    public boolean cutsValue() {
        return cutsFirst() || cutsLast();
    }

    /** Cuts this range between routing hashes, into parts whose numbers of them differ by at most one. */
    public List<HashRange> split(int parts) {
        long hashes = (long) max() - min() + 1;
        return LongStream.range(0, parts)
                .mapToObj(part -> intersection(ofHashes(
                        (int) (min() + hashes * part / parts), (int) (min() + hashes * (part + 1) / parts - 1))))
                .toList();
    }

    /** Its part of all points, above 0 and up to 1. */
    public double share() {
        return (distance(first, last) + 1) / POINTS;
    }

    /** The part of all points that come before it. */
    public double offset() {
        return distance(ALL.first, first) / POINTS;
    }

    static double distance(long from, long to) {
        long steps = to - from;
        return steps >= 0 ? (double) steps : (double) steps + POINTS;
    }

    /** Whether it holds any of the documents with this routing hash. */
    public boolean reaches(int routingHash) {
        return min() <= routingHash && routingHash <= max();
    }

    /** It hashes the id only at an end that cuts its routing value. */
    public boolean contains(int routingHash, String id) {
        if (!reaches(routingHash)) {
            return false;
        }
        boolean cut = (routingHash == min() && cutsFirst()) || (routingHash == max() && cutsLast());
        return !cut || holds(point(routingHash, id));
    }

    private boolean holds(long point) {
        return first <= point && point <= last;
    }

    public boolean contains(HashRange other) {
        return first <= other.first && other.last <= last;
    }

    public boolean overlaps(HashRange other) {
        return first <= other.last && other.first <= last;
    }

    /** The two must overlap. */
    public HashRange intersection(HashRange other) {
        return new HashRange(Math.max(first, other.first), Math.min(last, other.last));
    }

    /** Reads what {@link #toString} wrote. */
    public static HashRange parse(String text) {
        String[] ends = text.split("-", -1);
        return new HashRange(parseEnd(ends[0], 0), parseEnd(ends[1], LAST_ID));
    }

    private static long parseEnd(String end, long wholeId) {
        return point(
                Integer.parseUnsignedInt(end, 0, 8, 16),
                end.length() == 8 ? wholeId : Long.parseLong(end.substring(9), 16));
    }

    /** In hexadecimal. An end that cuts a routing value has the hash of an id after a dot. */
    @Override
    public String toString() {
        return "%08x%s-%08x%s"
                .formatted(
                        min(),
                        cutsFirst() ? ".%08x".formatted((int) first) : "",
                        max(),
                        cutsLast() ? ".%08x".formatted((int) last) : "");
    }
}
