package io.cleave.engine.schema.mapping;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.lucene.document.InetAddressPoint;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A runtime field of numbers, dates, truths or addresses. */
final class RuntimeField extends MappedField {
    /** An ordinary field of the type, which reads bounds and formats. */
    private final MappedField plain;

    private final RuntimeValues values;

    RuntimeField(MappedField plain, RuntimeValues values) {
        super(FieldSpec.plain(plain.name(), plain.type(), Map.of("index", false)), true);
        this.plain = plain;
        this.values = values;
    }

    @Override
    public RuntimeValues runtime() {
        return values;
    }

    @Override
    void add(String value, List<IndexableField> document) {
        throw new IllegalStateException("nothing is indexed in " + name());
    }

    @Override
    public boolean isDate() {
        return plain.isDate();
    }

    @Override
    public boolean storesValues() {
        return false;
    }

    @Override
    public LeafReader valuesIn(LeafReader segment) {
        if (values.format().kind() == ValueFormat.Kind.BYTES) {
            throw RuntimeFields.lacksOrdinals(this);
        }
        return values.numbersIn(segment);
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return plain.format(pattern, zone, now);
    }

    @Override
    public Query existsQuery() {
        return values.any(_ -> true);
    }

    @Override
    public Query typedQuery(Object value, ZoneId zone, long now) {
        return values.any(equalTo(value, zone, now));
    }

    @Override
    public Query termQuery(Object value, long now) {
        return typedQuery(value, ZoneOffset.UTC, now);
    }

    @Override
    public Query termsQuery(List<Object> wanted, long now) {
        List<Predicate<Object>> tests = wanted.stream()
                .map(value -> equalTo(value, ZoneOffset.UTC, now))
                .toList();
        return values.any(key -> tests.stream().anyMatch(test -> test.test(key)));
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        return values.any(within(bounds));
    }

    private Predicate<Object> equalTo(Object value, ZoneId zone, long now) {
        return holdsAddresses()
                ? within(IpAddresses.block(value.toString()))
                : within(new Bounds(value, true, value, true, null, zone, now));
    }

    private Predicate<Object> within(Bounds bounds) {
        if (holdsAddresses()) {
            return within(IpAddresses.span(bounds));
        }
        NumericField.Span span = plain instanceof NumericField numbers
                ? numbers.span(bounds)
                : NumericField.Span.of(
                        truth(bounds.lower(), -1),
                        bounds.includesLower(),
                        truth(bounds.upper(), 2),
                        bounds.includesUpper());
        return key ->
                values.format().encode(key) >= span.min() && values.format().encode(key) <= span.max();
    }

    private boolean holdsAddresses() {
        return values.format().equals(ValueFormat.IP);
    }

    private static long truth(@Nullable Object given, long open) {
        return given == null ? open : (Long) ValueFormat.BOOLEAN.parse(given);
    }

    private static Predicate<Object> within(IpAddresses.@Nullable Span span) {
        if (span == null) {
            return _ -> false;
        }
        BytesRef first = new BytesRef(InetAddressPoint.encode(span.first()));
        BytesRef last = new BytesRef(InetAddressPoint.encode(span.last()));
        return key -> first.compareTo((BytesRef) key) <= 0 && last.compareTo((BytesRef) key) >= 0;
    }
}
