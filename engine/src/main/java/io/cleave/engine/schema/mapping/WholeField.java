package io.cleave.engine.schema.mapping;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.List;
import org.apache.lucene.index.IndexableField;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** A long, an integer, a short or a byte. */
sealed class WholeField extends NumericField permits TokenCountField {
    private final long highest;
    private final boolean coerces;

    WholeField(FieldSpec spec, long highest) {
        super(spec, false);
        this.highest = highest;
        coerces = spec.inherited("coerce", true);
    }

    @Override
    void add(JsonParser value, List<IndexableField> document) {
        if (value.currentToken() == JsonToken.VALUE_NUMBER_INT
                && value.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            addStored(inRange(value.getLongValue()), document);
        } else if (coerces) {
            add(value.getString(), document);
        } else {
            throw Options.illegal("it is not a whole number, and [coerce] is false");
        }
    }

    @Override
    void add(String value, List<IndexableField> document) {
        if (!value.isEmpty()) {
            addStored(parse(value), document);
        }
    }

    private long parse(String value) {
        BigDecimal number = Numbers.parse(value);
        if (!Numbers.fitsLong(number)) {
            throw outOfRange(value);
        }
        return inRange(Numbers.toLong(number, RoundingMode.DOWN));
    }

    private long inRange(long value) {
        if (value > highest || value < -highest - 1) {
            throw outOfRange(value);
        }
        return value;
    }

    private CleaveException outOfRange(Object value) {
        return Options.illegal("Value [%s] is out of range for the type [%s]".formatted(value, type()));
    }

    @Override
    Span span(Bounds bounds) {
        BigDecimal lower = bounds.lower() == null ? null : Numbers.parse(bounds.lower());
        BigDecimal upper = bounds.upper() == null ? null : Numbers.parse(bounds.upper());
        boolean openBelow = lower == null || (lower.signum() < 0 && !Numbers.fitsLong(lower));
        boolean openAbove = upper == null || (upper.signum() > 0 && !Numbers.fitsLong(upper));
        if ((!openBelow && !Numbers.fitsLong(requireNonNull(lower)))
                || (!openAbove && !Numbers.fitsLong(requireNonNull(upper)))) {
            return Span.EMPTY;
        }
        return Span.of(
                lower == null
                        ? Long.MIN_VALUE
                        : Numbers.toLong(lower, bounds.includesLower() ? RoundingMode.CEILING : RoundingMode.FLOOR),
                openBelow || bounds.includesLower(),
                upper == null
                        ? Long.MAX_VALUE
                        : Numbers.toLong(upper, bounds.includesUpper() ? RoundingMode.FLOOR : RoundingMode.CEILING),
                openAbove || bounds.includesUpper());
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.WHOLE.withPattern(pattern);
    }

    @Override
    public Object fromSource(String value, ValueFormat format) {
        return format.show(parse(value));
    }
}
