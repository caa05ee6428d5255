package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A bucket for each of some ranges of addresses. A range holds its start and not its end. */
public final class IpRanges extends FixedBuckets {
    private static final int BITS = 128;

    private record Range(
            @Nullable String key,
            @Nullable BytesRef from,
            @Nullable BytesRef to) {
        boolean holds(BytesRef address) {
            return (from == null || from.compareTo(address) <= 0) && (to == null || address.compareTo(to) < 0);
        }
    }

    private final Values values;
    private final List<Range> ranges;
    private final boolean keyed;

    public IpRanges(Spec spec) {
        super(spec);
        values = addresses(spec);
        keyed = spec.options().flag("keyed", false);
        ranges = spec.options().list("ranges").stream()
                .map(IpRanges::range)
                .sorted(Comparator.<Range, Range>comparing(
                                range -> range, (left, right) -> Keys.compare(left.from, right.from, false, true))
                        .thenComparing((left, right) -> Keys.compare(left.to, right.to, false, false)))
                .toList();
        if (ranges.isEmpty()) {
            throw spec.options().refusal("needs [ranges]");
        }
    }

    public static Values addresses(Spec spec) {
        Values values = Values.parse(spec, "ip");
        if (!values.format().equals(ValueFormat.IP)) {
            throw spec.options().refusal("needs a field of type [ip]");
        }
        return values;
    }

    /** The first address of the network that has this one and so many of its bits, or with {@code next} of the network after it. */
    public static @Nullable BytesRef network(BytesRef address, int bits, boolean next) {
        BigInteger first = new BigInteger(1, address.bytes, address.offset, address.length)
                .shiftRight(BITS - bits)
                .add(next ? BigInteger.ONE : BigInteger.ZERO)
                .shiftLeft(BITS - bits);
        return first.testBit(BITS)
                ? null
                : new BytesRef(Arrays.copyOfRange(first.setBit(BITS).toByteArray(), 1, 1 + BITS / Byte.SIZE));
    }

    private static Range range(Object json) {
        Options options = Options.of("ranges", json);
        String mask = options.string("mask");
        Range range;
        if (mask == null) {
            range = new Range(options.string("key"), end(options.string("from")), end(options.string("to")));
        } else {
            int bits = mask.matches(".+/\\d{1,3}")
                    ? Integer.parseInt(mask.substring(mask.indexOf('/') + 1)) + (mask.contains(":") ? 0 : 96)
                    : -1;
            if (bits < 0 || bits > BITS) {
                throw options.refusal("needs a [mask] such as 10.0.0.0/25, not [%s]".formatted(mask));
            }
            BytesRef address = (BytesRef) ValueFormat.IP.parse(mask.substring(0, mask.indexOf('/')));
            range = new Range(
                    options.string("key", mask),
                    bits == 0 ? null : network(address, bits, false),
                    network(address, bits, true));
        }
        options.done();
        return range;
    }

    private static @Nullable BytesRef end(@Nullable String address) {
        return address == null ? null : (BytesRef) ValueFormat.IP.parse(address);
    }

    @Override
    int width() {
        return ranges.size();
    }

    @Override
    Splitter splitter(Scope scope) throws IOException {
        Series series = values.open(scope);
        Rows read = scope.newRows();
        return leaf -> {
            Column.Cursor cursor = series.open(leaf);
            return (rows, into) -> {
                cursor.read(rows, read);
                into.clear();
                List<BytesRef> addresses = new ArrayList<>();
                for (int first = 0, end; first < read.size; first = end) {
                    end = read.endOfRun(first);
                    addresses.clear();
                    for (int row = first; row < end; row++) {
                        addresses.add((BytesRef) series.key(read.values[row]));
                    }
                    for (int range = 0; range < ranges.size(); range++) {
                        if (addresses.stream().anyMatch(ranges.get(range)::holds)) {
                            into.add(read.docs[first], read.buckets[first], range);
                        }
                    }
                }
            };
        };
    }

    @Override
    Reduced reduce(List<Bucket> buckets, Reducing reducing) {
        return all(buckets, position -> label(ranges.get(position)), keyed, reducing);
    }

    private ReducedBucket.Label label(Range range) {
        String key = range.key == null ? text(range.from) + "-" + text(range.to) : range.key;
        return (keyed ? ReducedBucket.Label.named(key, _ -> {}) : ReducedBucket.Label.named(key)).and(out -> {
            if (range.from != null) {
                out.json.writeStringProperty("from", text(range.from));
            }
            if (range.to != null) {
                out.json.writeStringProperty("to", text(range.to));
            }
        });
    }

    private static String text(@Nullable BytesRef end) {
        return end == null ? "*" : ValueFormat.IP.show(end).toString();
    }
}
