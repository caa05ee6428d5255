package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.FieldFormats;
import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** A double, a float, a half float or a scaled float. Each is rounded to its precision, and kept as a double. */
final class DecimalField extends NumericField {
    private final DoubleUnaryOperator precision;
    private final ValueFormat values;
    private final boolean coerces;

    DecimalField(FieldSpec spec, DoubleUnaryOperator precision) {
        super(spec, false);
        this.precision = precision;
        // The bound 0.1 must be the float 0.1, or the value 0.1 would lie beyond it. A scaled float has no such error.
        values = ValueFormat.decimals(precision, type().equals("scaled_float") ? bound -> bound : precision);
        coerces = spec.inherited("coerce", true);
    }

    static DecimalField scaled(FieldSpec spec) {
        double factor = spec.options().requiredNumber("scaling_factor");
        if (factor <= 0) {
            throw spec.options().refusal("needs a [scaling_factor] above zero");
        }
        return new DecimalField(spec, value -> Math.floor(value * factor + 0.5) / factor);
    }

    @Override
    void add(JsonParser value, List<IndexableField> document) {
        if (!coerces && !value.currentToken().isNumeric()) {
            throw Options.illegal("it is not a number, and [coerce] is false");
        }
        add(value.getString(), document);
    }

    @Override
    void add(String value, List<IndexableField> document) {
        if (!value.isEmpty()) {
            addStored(NumericUtils.doubleToSortableLong(parse(value)), document);
        }
    }

    private double parse(String value) {
        double rounded = precision.applyAsDouble(Numbers.toDouble(value));
        if (!Double.isFinite(rounded)) {
            throw Options.illegal("[%s] supports only finite values, but got [%.100s]".formatted(type(), value));
        }
        return rounded;
    }

    @Override
    Span span(Bounds bounds) {
        // A field is equal to whatever rounds to its value.
        boolean equality = Objects.equals(bounds.lower(), bounds.upper());
        return Span.of(
                end(bounds.lower(), Double.NEGATIVE_INFINITY, equality),
                bounds.includesLower(),
                end(bounds.upper(), Double.POSITIVE_INFINITY, equality),
                bounds.includesUpper());
    }

    private long end(@Nullable Object given, double open, boolean equality) {
        return values.encode(given == null ? (Object) open : equality ? values.parse(given) : values.parseBound(given));
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return values.withPattern(pattern);
    }

    @Override
    public Object fromSource(String value, ValueFormat format) {
        double number = parse(value);
        return format.show(isSinglePrecision() ? (Object) (float) number : (Object) number);
    }

    @Override
    public boolean isSinglePrecision() {
        return type().equals("float") || type().equals("half_float");
    }

    /** Fractions are left to Lucene, which keeps a table of them if they are few. */
    @Override
    public FieldFormats formats() {
        return FieldFormats.DEFAULT;
    }
}
