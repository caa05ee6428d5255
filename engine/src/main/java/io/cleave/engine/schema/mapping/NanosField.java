package io.cleave.engine.schema.mapping;

import com.google.common.math.LongMath;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateFormat;
import io.cleave.engine.support.time.DateMath;
import io.cleave.model.units.TimeValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A moment from 1970 to 2262, kept as nanoseconds. Aggregations read it in milliseconds, as they read any date. */
final class NanosField extends NumericField implements Measurable {
    private static final long PER_MILLI = 1_000_000;
    private static final DateFormat DEFAULT = DateFormat.of("strict_date_optional_time_nanos||epoch_millis");

    private final DateFormat format;
    private final MappedField exact;

    NanosField(FieldSpec spec) {
        super(spec, true);
        format = DateFormat.read(spec.options(), DEFAULT);

        exact = new ExactView(this) {
            @Override
            public ValueFormat format(@Nullable String shown, ZoneId zone, long now) {
                DateMath dates = dates(shown, zone, now);
                return new ValueFormat(
                        ValueFormat.Kind.WHOLE,
                        value -> nanos(dates, value, false),
                        bound -> nanos(dates, bound, false),
                        key -> dates.format().print(Instant.EPOCH.plusNanos(((Number) key).longValue()), zone));
            }

            @Override
            public Object fromSource(String value, ValueFormat shown) {
                return shown.show(parse(value));
            }
        };
    }

    private DateMath dates(@Nullable String pattern, ZoneId zone, long now) {
        return new DateMath(pattern == null ? format : DateFormat.of(pattern).or(format), zone, now);
    }

    private long parse(String value) {
        Instant time = format.parseExactly(value, ZoneOffset.UTC);
        if (time.isBefore(Instant.EPOCH) || time.isAfter(Instant.EPOCH.plusNanos(Long.MAX_VALUE))) {
            throw Options.illegal(
                    "date[%s] is outside the years 1970 to 2262, and cannot be stored in nanosecond resolution"
                            .formatted(time));
        }
        return Instant.EPOCH.until(time, ChronoUnit.NANOS);
    }

    /** A moment out of range gives the nearest long. Rounding up fills a millisecond only if the text stops short of one. */
    private static long nanos(DateMath dates, Object given, boolean roundUp) {
        long millis = dates.parse(given, roundUp);
        String exact = switch (given) {
            case Double decimal
            when decimal % 1 != 0 -> BigDecimal.valueOf(decimal).toPlainString();
            case String text when !text.startsWith("now") && !text.contains("||") -> text;
            default -> null;
        };
        long rest = millis != dates.parse(given, false)
                ? PER_MILLI - 1
                : exact == null
                        ? 0
                        : dates.format().parseExactly(exact, dates.zone()).getLong(ChronoField.NANO_OF_SECOND)
                                % PER_MILLI;
        return LongMath.saturatedAdd(LongMath.saturatedMultiply(millis, PER_MILLI), rest);
    }

    @Override
    void add(String value, List<IndexableField> document) {
        addStored(parse(value), document);
    }

    @Override
    Span span(Bounds bounds) {
        DateMath dates = dates(bounds.format(), bounds.zone(), bounds.now());
        return Span.of(
                bounds.lower() == null ? Long.MIN_VALUE : nanos(dates, bounds.lower(), !bounds.includesLower()),
                bounds.includesLower(),
                bounds.upper() == null ? Long.MAX_VALUE : nanos(dates, bounds.upper(), bounds.includesUpper()),
                bounds.includesUpper());
    }

    @Override
    public Query nearnessTo(Object origin, String pivot, long now) {
        return nearness(
                nanos(dates(null, ZoneOffset.UTC, now), origin, true),
                TimeValue.parse(pivot, "pivot").toNanos());
    }

    @Override
    public boolean isDate() {
        return true;
    }

    @Override
    public boolean storesValues() {
        return false;
    }

    @Override
    public LeafReader valuesIn(LeafReader segment) {
        return ComputedValues.numbers(segment, name(), nanos -> nanos / PER_MILLI);
    }

    @Override
    public LongFunction<Object> scriptDecoder() {
        return nanos -> Instant.EPOCH.plusNanos(nanos).atZone(ZoneOffset.UTC);
    }

    @Override
    public MappedField exactly() {
        return exact;
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.dates(new DateMath(
                pattern == null && format.equals(DEFAULT)
                        ? DateFormat.DEFAULT
                        : dates(pattern, zone, now).format(),
                zone,
                now));
    }
}
