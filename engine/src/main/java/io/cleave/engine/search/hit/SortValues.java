package io.cleave.engine.search.hit;

import com.google.common.math.LongMath;
import io.cleave.engine.schema.mapping.ComputedValues;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.support.json.Options;
import java.time.ZoneOffset;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * The doc values that a criterion compares.
 *
 * @param computed gives a segment that has them, or is null if each segment does
 */
record SortValues(String name, ValueFormat format, @Nullable UnaryOperator<LeafReader> computed) {
    private static final long NANOS_PER_MILLI = 1_000_000;

    static SortValues of(MappedField field, @Nullable String pattern, long now) {
        return new SortValues(
                field.name(),
                field.format(pattern, ZoneOffset.UTC, now),
                field.storesValues() ? null : field::valuesIn);
    }

    /** The values as a {@code numeric_type}, so that collections in which the field has different types can be sorted together. */
    static SortValues as(String type, MappedField field, @Nullable String pattern, long now) {
        SortValues own = of(field, pattern, now);
        ValueFormat format = own.format;
        if (format.kind() == ValueFormat.Kind.BYTES || (type.startsWith("date") && !field.isDate())) {
            throw Options.illegal("the field [%s] of type [%s] cannot be sorted as the [numeric_type] [%s]"
                    .formatted(field.name(), field.type(), type));
        }
        return switch (type) {
            case "date_nanos" ->
                !field.exactly().equals(field)
                        ? of(field.exactly(), pattern, now)
                        : own.changed(
                                new ValueFormat(
                                        format.kind(),
                                        value ->
                                                LongMath.saturatedMultiply((Long) format.parse(value), NANOS_PER_MILLI),
                                        format.boundParser(),
                                        key -> format.show((Long) key / NANOS_PER_MILLI)
                                                .toString()),
                                millis -> LongMath.saturatedMultiply(millis, NANOS_PER_MILLI));
            case "double" ->
                own.changed(ValueFormat.DECIMAL, stored -> ValueFormat.DECIMAL.encode(format.decode(stored)));
            case "long" -> own.changed(ValueFormat.WHOLE, stored -> ValueFormat.WHOLE.encode(format.decode(stored)));
            default -> own;
        };
    }

    private SortValues changed(ValueFormat other, LongUnaryOperator change) {
        return new SortValues(name, other, segment -> ComputedValues.numbers(in(segment), name, change));
    }

    /** With a term for the documents that have none. */
    SortValues orElse(BytesRef missing) {
        return new SortValues(name, format, segment -> ComputedValues.orElse(in(segment), name, missing));
    }

    LeafReader in(LeafReader segment) {
        return computed == null ? segment : computed.apply(segment);
    }
}
