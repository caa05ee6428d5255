package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateMath;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts between what users write and <em>keys</em>, the values that sorts and aggregations work with: a Long, a Double
 * or a BytesRef, as the kind says.
 *
 * @param parser gives the key that a document with the value would have
 * @param boundParser gives the number to compare keys with, which may lie between two of them
 * @param printer gives a key's text, or is null for a number that is only shown as a number
 */
public record ValueFormat(
        Kind kind,
        Function<Object, Object> parser,
        Function<Object, Number> boundParser,
        @Nullable Function<Object, String> printer) {
    public static final ValueFormat TEXT =
            new ValueFormat(Kind.BYTES, ValueFormat::term, key -> ((BytesRef) key).utf8ToString());
    public static final ValueFormat WHOLE =
            new ValueFormat(Kind.WHOLE, value -> Numbers.toLong(Numbers.parse(value), RoundingMode.DOWN), null);
    public static final ValueFormat DECIMAL = new ValueFormat(Kind.DECIMAL, Numbers::toDouble, null);
    public static final ValueFormat BOOLEAN = new ValueFormat(
            Kind.WHOLE,
            value -> value instanceof Number number
                    ? number.longValue()
                    : BooleanField.parse(value.toString()) ? 1L : 0L,
            key -> Boolean.toString(((Number) key).longValue() != 0));
    public static final ValueFormat IP = new ValueFormat(
            Kind.BYTES, value -> IpAddresses.parse(value.toString()), key -> IpAddresses.print((BytesRef) key));

    /** How the doc values of a field are stored. */
    public enum Kind {
        WHOLE,
        /** Doubles, as longs that sort alike. */
        DECIMAL,
        BYTES
    }

    private ValueFormat(Kind kind, Function<Object, Object> parser, @Nullable Function<Object, String> printer) {
        this(kind, parser, Numbers::toDouble, printer);
    }

    /** Decimals that a field rounds: each value by the first operator, and each bound by the second. */
    static ValueFormat decimals(DoubleUnaryOperator ofValues, DoubleUnaryOperator ofBounds) {
        return new ValueFormat(
                Kind.DECIMAL,
                value -> ofValues.applyAsDouble(Numbers.toDouble(value)),
                bound -> ofBounds.applyAsDouble(Numbers.toDouble(bound)),
                null);
    }

    /** Longs that stand for something else, which this prints. */
    static ValueFormat printing(Function<Object, String> printer) {
        return new ValueFormat(Kind.WHOLE, WHOLE.parser, printer);
    }

    /** Terms that encode a text. */
    static ValueFormat encoded(Function<String, BytesRef> encoder, Function<BytesRef, String> decoder) {
        return new ValueFormat(
                Kind.BYTES, value -> encoder.apply(value.toString()), key -> decoder.apply((BytesRef) key));
    }

    public static ValueFormat dates(DateMath dates) {
        return new ValueFormat(
                Kind.WHOLE,
                value -> dates.parse(value, false),
                bound -> dates.parse(bound, false),
                key -> dates.format().print(((Number) key).longValue(), dates.zone()));
    }

    /** Numbers printed with a pattern such as {@code 0.00}. */
    public ValueFormat withPattern(@Nullable String pattern) {
        if (pattern == null) {
            return this;
        }
        if (printer != null) {
            throw Options.illegal("only numbers and dates take a [format], so [%s] cannot apply".formatted(pattern));
        }
        try {
            return new ValueFormat(
                    kind,
                    parser,
                    boundParser,
                    new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT))::format);
        } catch (IllegalArgumentException failure) {
            throw Options.illegal("Invalid format: [%s]: %s".formatted(pattern, failure.getMessage()));
        }
    }

    /** Reads a value that stands for a document's, such as {@code missing}. */
    public Object parse(Object value) {
        return parser.apply(value);
    }

    /** Reads the end of a range, the origin of a decay, or any other number that values are measured against. */
    public Number parseBound(Object bound) {
        return boundParser.apply(bound);
    }

    /** The key's text if it has one, or else the number itself. */
    public Object show(Object key) {
        return printer == null ? key : printer.apply(key);
    }

    /** The key of a numeric doc value. */
    public Object decode(long stored) {
        return kind == Kind.DECIMAL ? (Object) NumericUtils.sortableLongToDouble(stored) : (Object) stored;
    }

    /** The doc value of a numeric key. */
    public long encode(Object key) {
        Number number = (Number) key;
        return kind == Kind.DECIMAL ? NumericUtils.doubleToSortableLong(number.doubleValue()) : number.longValue();
    }

    public double toDouble(long stored) {
        return kind == Kind.DECIMAL ? NumericUtils.sortableLongToDouble(stored) : (double) stored;
    }

    /** Lucene leaves room for three bytes a character, and keys are kept long and are charged by their length. */
    private static BytesRef term(Object value) {
        return BytesRef.deepCopyOf(new BytesRef(value.toString()));
    }
}
