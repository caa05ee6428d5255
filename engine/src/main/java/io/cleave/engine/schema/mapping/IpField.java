package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.net.InetAddress;
import java.time.ZoneId;
import java.util.List;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.InetAddressPoint;
import org.apache.lucene.document.SortedSetDocValuesField;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** An IPv4 or IPv6 address. */
final class IpField extends MappedField {
    private static final int BITS = InetAddressPoint.BYTES * Byte.SIZE;

    private final FieldType schema = new FieldType();
    private final boolean ignoresMalformed;

    IpField(FieldSpec spec) {
        super(spec, true);
        ignoresMalformed = spec.inherited("ignore_malformed", false);
        if (isIndexed()) {
            schema.setDimensions(1, InetAddressPoint.BYTES);
        }
        schema.setDocValuesType(hasDocValues() ? DocValuesType.SORTED_SET : DocValuesType.NONE);
        schema.freeze();
    }

    @Override
    boolean ignoresMalformed() {
        return ignoresMalformed;
    }

    @Override
    void add(String value, List<IndexableField> document) {
        emit(new Value.Exact(name(), schema, IpAddresses.parse(value), null), document);
    }

    /** An address, or a block such as {@code 10.0.0.0/8}. */
    @Override
    public Query termQuery(Object value, long now) {
        String[] parts = value.toString().split("/", 2);
        BytesRef first = IpAddresses.parse(parts[0]);
        int width = parts[0].contains(":") ? BITS : Integer.SIZE;
        int prefix = parts.length == 1 ? width : parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        if (prefix < 0 || prefix > width) {
            throw Options.illegal("[%s] needs a prefix length from 0 to %d".formatted(value, width));
        }
        BytesRef last = BytesRef.deepCopyOf(first);
        for (int bit = BITS - width + prefix; bit < BITS; bit++) {
            first.bytes[bit / 8] &= (byte) ~(0x80 >> (bit % 8));
            last.bytes[bit / 8] |= (byte) (0x80 >> (bit % 8));
        }
        return between(IpAddresses.decode(first), IpAddresses.decode(last));
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        InetAddress first = bounds.lower() == null
                ? InetAddressPoint.MIN_VALUE
                : IpAddresses.decode(IpAddresses.parse(bounds.lower().toString()));
        InetAddress last = bounds.upper() == null
                ? InetAddressPoint.MAX_VALUE
                : IpAddresses.decode(IpAddresses.parse(bounds.upper().toString()));
        if ((!bounds.includesLower() && first.equals(InetAddressPoint.MAX_VALUE))
                || (!bounds.includesUpper() && last.equals(InetAddressPoint.MIN_VALUE))) {
            return MatchNoDocsQuery.INSTANCE;
        }
        return between(
                bounds.includesLower() ? first : InetAddressPoint.nextUp(first),
                bounds.includesUpper() ? last : InetAddressPoint.nextDown(last));
    }

    private Query between(InetAddress first, InetAddress last) {
        return cheaperOf(
                InetAddressPoint.newRangeQuery(name(), first, last),
                SortedSetDocValuesField.newSlowRangeQuery(
                        name(),
                        new BytesRef(InetAddressPoint.encode(first)),
                        new BytesRef(InetAddressPoint.encode(last)),
                        true,
                        true));
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.IP.withPattern(pattern);
    }
}
