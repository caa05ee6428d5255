package io.cleave.engine.schema.mapping;

import org.apache.lucene.document.InetAddressRange;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;

/** A range of addresses, given by its ends or as a block. */
final class IpRangeField extends RangeField {
    IpRangeField(FieldSpec spec) {
        super(spec);
    }

    @Override
    IndexableField encode(Object json) {
        IpAddresses.Span span =
                json instanceof String block ? IpAddresses.block(block) : IpAddresses.span(bounds(json));
        if (span == null) {
            throw empty();
        }
        return new InetAddressRange(name(), span.first(), span.last());
    }

    @Override
    public Query rangeQuery(Bounds bounds, Relation relation) {
        IpAddresses.Span span = IpAddresses.span(bounds);
        return span == null
                ? MatchNoDocsQuery.INSTANCE
                : switch (relation) {
                    case INTERSECTS -> InetAddressRange.newIntersectsQuery(name(), span.first(), span.last());
                    case CONTAINS -> InetAddressRange.newContainsQuery(name(), span.first(), span.last());
                    case WITHIN -> InetAddressRange.newWithinQuery(name(), span.first(), span.last());
                };
    }

    @Override
    Object showEnd(String end, ValueFormat format) {
        return IpAddresses.print(IpAddresses.parse(end));
    }
}
