package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.jspecify.annotations.Nullable;

/** A whole number from 0 to 2^64 - 1, kept as a long that is less by 2^63. */
final class UnsignedField extends NumericField {
    private static final BigDecimal SHIFT = BigDecimal.valueOf(Long.MIN_VALUE).negate();
    private static final BigDecimal LIMIT = SHIFT.add(SHIFT);

    private final WholeField signed = new WholeField(FieldSpec.plain(name(), "long", Map.of()), Long.MAX_VALUE);

    private final MappedField exact = new ExactView(this) {
        @Override
        public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
            if (pattern != null) {
                throw Options.illegal("the field [%s] of type [unsigned_long] takes no [format]".formatted(name()));
            }
            return new ValueFormat(ValueFormat.Kind.WHOLE, UnsignedField::parse, UnsignedField::parse, null);
        }

        @Override
        public Object showKey(Number key) {
            return BigInteger.valueOf(key.longValue()).add(SHIFT.toBigInteger());
        }

        @Override
        public Number keyShownAs(Number shown) {
            return parse(shown);
        }

        @Override
        public Object fromSource(String value, ValueFormat format) {
            return showKey(parse(value));
        }
    };

    UnsignedField(FieldSpec spec) {
        super(spec, false);
    }

    private static long parse(Object value) {
        BigDecimal number = Numbers.parse(value);
        if (number.signum() < 0 || number.compareTo(LIMIT) >= 0) {
            throw Options.illegal("Value [%.100s] is out of range for the type [unsigned_long]".formatted(value));
        }
        return Numbers.toLong(shifted(number), RoundingMode.FLOOR);
    }

    /** Numbers that are huge or tiny are first replaced by tame ones that compare alike with every value. */
    private static BigDecimal shifted(Object given) {
        BigDecimal number = Numbers.parse(given).min(LIMIT).max(BigDecimal.ONE.negate());
        return (number.abs().compareTo(BigDecimal.ONE) < 0 ? BigDecimal.valueOf(number.signum() / 2.0) : number)
                .subtract(SHIFT);
    }

    @Override
    void add(String value, List<IndexableField> document) {
        if (!value.isEmpty()) {
            addStored(parse(value), document);
        }
    }

    @Override
    Span span(Bounds bounds) {
        return signed.span(new Bounds(
                bounds.lower() == null ? null : shifted(bounds.lower()),
                bounds.includesLower(),
                bounds.upper() == null ? null : shifted(bounds.upper()),
                bounds.includesUpper(),
                null,
                bounds.zone(),
                bounds.now()));
    }

    @Override
    public boolean storesValues() {
        return false;
    }

    @Override
    public LeafReader valuesIn(LeafReader segment) {
        return ComputedValues.numbers(segment, name(), stored -> {
            if (stored >= 0) {
                throw Options.illegal("aggregations read the field [%s] of type [unsigned_long] only up to %d"
                        .formatted(name(), Long.MAX_VALUE));
            }
            return stored - Long.MIN_VALUE;
        });
    }

    @Override
    public LongFunction<Object> scriptDecoder() {
        return stored -> stored - Long.MIN_VALUE;
    }

    @Override
    public MappedField exactly() {
        return exact;
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.WHOLE.withPattern(pattern);
    }
}
