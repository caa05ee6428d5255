package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.time.DateFormat;
import io.cleave.engine.support.time.DateMath;
import io.cleave.model.units.TimeValue;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A moment, kept as milliseconds since the epoch. */
public final class DateField extends NumericField implements Measurable {
    private final DateFormat format;

    DateField(FieldSpec spec) {
        super(spec, true);
        format = DateFormat.read(spec.options(), DateFormat.DEFAULT);
    }

    @Override
    void add(String value, List<IndexableField> document) {
        addStored(format.parse(value, false, ZoneOffset.UTC), document);
    }

    @Override
    public Query nearnessTo(Object origin, String pivot, long now) {
        return nearness(
                dates(null, ZoneOffset.UTC, now).parse(origin, true),
                TimeValue.parse(pivot, "pivot").toMillis());
    }

    @Override
    public boolean isDate() {
        return true;
    }

    @Override
    public Query typedQuery(Object value, ZoneId zone, long now) {
        return rangeQuery(new Bounds(value, true, value, true, null, zone, now));
    }

    private DateMath dates(@Nullable String pattern, ZoneId zone, long now) {
        return new DateMath(pattern == null ? format : DateFormat.of(pattern), zone, now);
    }

    @Override
    Span span(Bounds bounds) {
        return Span.of(
                bounds.lower() == null ? Long.MIN_VALUE : end(bounds.lower(), bounds, !bounds.includesLower()),
                bounds.includesLower(),
                bounds.upper() == null ? Long.MAX_VALUE : end(bounds.upper(), bounds, bounds.includesUpper()),
                bounds.includesUpper());
    }

    private long end(Object given, Bounds bounds, boolean roundUp) {
        return dates(bounds.format(), bounds.zone(), bounds.now()).parse(given, roundUp);
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        // A pattern here is mostly for showing, so the field's own format still reads what the pattern cannot.
        return ValueFormat.dates(
                new DateMath(pattern == null ? format : DateFormat.of(pattern).or(format), zone, now));
    }

    @Override
    public Object fromSource(String value, ValueFormat shown) {
        return shown.show(format.parse(value, false, ZoneOffset.UTC));
    }
}
