package io.cleave.engine.schema.mapping;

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

    @Override
    public Query termQuery(Object value, long now) {
        return between(IpAddresses.block(value.toString()));
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        IpAddresses.Span span = IpAddresses.span(bounds);
        return span == null ? MatchNoDocsQuery.INSTANCE : between(span);
    }

    private Query between(IpAddresses.Span span) {
        InetAddress first = span.first();
        InetAddress last = span.last();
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
