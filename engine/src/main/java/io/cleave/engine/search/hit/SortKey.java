package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.ZoneOffset;
import java.util.Map;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.SortedNumericSelector;
import org.apache.lucene.search.SortedNumericSortField;
import org.apache.lucene.search.SortedSetSelector;
import org.apache.lucene.search.SortedSetSortField;
import org.apache.lucene.search.join.ToParentBlockJoinSortField;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One criterion on one view. It converts between what Lucene compares, the keys of hits, and what users see. */
sealed interface SortKey {
    SortField sortField();

    @Nullable
    Object toKey(@Nullable Object compared);

    @Nullable
    Object toCompared(@Nullable Object key);

    /** The key of a value in {@code search_after}. */
    @Nullable
    Object parse(@Nullable Object given);

    default @Nullable Object show(@Nullable Object key) {
        return key;
    }

    static SortKey of(Order.Criterion criterion, MappedObject level, QueryContext context, Searcher searcher) {
        String name = criterion.field();
        if (name.equals(Order.SCORE)) {
            return new Score(new SortField(null, SortField.Type.SCORE, !criterion.descending()));
        }
        if (name.equals(Order.PLACE)) {
            return new Place(new SortField(null, SortField.Type.DOC, criterion.descending()), searcher);
        }
        if (name.equals(MetaFields.SEQ_NO)) {
            return new Numeric(
                    new SortField(name, SortField.Type.LONG, criterion.descending()), ValueFormat.WHOLE, false, false);
        }
        MappedField field = context.mapping().field(name);
        if (field == null && criterion.unmappedType() != null) {
            field = Mapping.of(Map.of(), Map.of("properties", Map.of(name, Map.of("type", criterion.unmappedType()))))
                    .field(name);
        }
        if (field == null) {
            throw new CleaveException(
                    ErrorCode.QUERY_SHARD, "No mapping found for [%s] in order to sort on".formatted(name));
        }
        NestedValues nested = NestedValues.of(criterion, level, context);
        ValueFormat format = field.require(Ability.SORT).format(criterion.format(), ZoneOffset.UTC, context.now());
        return format.kind() == ValueFormat.Kind.BYTES
                ? Bytes.of(criterion, field, format, nested)
                : Numeric.of(criterion, field, format, nested);
    }

    private static Object required(@Nullable Object given) {
        if (given == null) {
            throw Options.illegal("[search_after] takes null only for a keyword or an ip");
        }
        return given;
    }

    record Score(SortField sortField) implements SortKey {
        @Override
        public @Nullable Object toKey(@Nullable Object compared) {
            return compared;
        }

        @Override
        public @Nullable Object toCompared(@Nullable Object key) {
            return key;
        }

        @Override
        public Object parse(@Nullable Object given) {
            return ((Number) ValueFormat.DECIMAL.parse(required(given))).floatValue();
        }
    }

    record Place(SortField sortField, Searcher searcher) implements SortKey {
        @Override
        public Object toKey(@Nullable Object compared) {
            return searcher.placeOf((Integer) requireNonNull(compared));
        }

        /** The nearest document that does not come after the place, in the direction of the sort. */
        @Override
        public Object toCompared(@Nullable Object key) {
            long place = (Long) requireNonNull(key);
            return sortField.getReverse() ? searcher.docAtOrBefore(place - 1) + 1 : searcher.docAtOrBefore(place);
        }

        @Override
        public Object parse(@Nullable Object given) {
            return ValueFormat.WHOLE.parse(required(given));
        }
    }

    record Numeric(SortField sortField, ValueFormat format, boolean singlePrecision, boolean formatted)
            implements SortKey {
        static Numeric of(
                Order.Criterion criterion, MappedField field, ValueFormat format, @Nullable NestedValues nested) {
            boolean low = criterion.missingFirst() != criterion.descending();
            long missing = format.encode(
                    criterion.missingFirst() || criterion.missing().equals("_last")
                            ? low ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY
                            : format.parse(criterion.missing()));
            SortField sortField = nested == null && criterion.mode().compareTo(Order.Mode.MAX) <= 0
                    ? new SortedNumericSortField(
                            field.name(),
                            SortField.Type.LONG,
                            criterion.descending(),
                            criterion.mode() == Order.Mode.MIN
                                    ? SortedNumericSelector.Type.MIN
                                    : SortedNumericSelector.Type.MAX,
                            missing)
                    : new CombinedValues(
                                    field.name(),
                                    criterion.mode(),
                                    format.kind() == ValueFormat.Kind.DECIMAL,
                                    missing,
                                    nested)
                            .getSortField(criterion.descending());
            return new Numeric(
                    ComputedSort.of(field, sortField), format, field.isSinglePrecision(), criterion.format() != null);
        }

        @Override
        public Object toKey(@Nullable Object compared) {
            return format.decode((Long) requireNonNull(compared));
        }

        @Override
        public Object toCompared(@Nullable Object key) {
            return format.encode(requireNonNull(key));
        }

        @Override
        public Object parse(@Nullable Object given) {
            Number key = (Number) (required(given) instanceof Number number ? number : format.parse(required(given)));
            return singlePrecision ? (Object) (double) key.floatValue() : key;
        }

        @Override
        public Object show(@Nullable Object key) {
            Number number = (Number) requireNonNull(key);
            boolean missing = number.longValue() == Long.MAX_VALUE || number.longValue() == Long.MIN_VALUE;
            return formatted && !missing
                    ? format.show(number)
                    : singlePrecision ? (Object) number.floatValue() : number;
        }
    }

    record Bytes(SortField sortField, ValueFormat format) implements SortKey {
        static Bytes of(
                Order.Criterion criterion, MappedField field, ValueFormat format, @Nullable NestedValues nested) {
            if (!(criterion.missingFirst() || criterion.missing().equals("_last"))
                    || criterion.mode().compareTo(Order.Mode.MAX) > 0) {
                throw Options.illegal(
                        "a sort on [%s] supports only _first and _last for [missing], and min and max for [mode]"
                                .formatted(criterion.field()));
            }
            Object missing =
                    criterion.missingFirst() != criterion.descending() ? SortField.STRING_FIRST : SortField.STRING_LAST;
            boolean greatest = criterion.mode() == Order.Mode.MAX;
            return new Bytes(
                    ComputedSort.of(
                            field,
                            nested == null
                                    ? new SortedSetSortField(
                                            field.name(),
                                            criterion.descending(),
                                            greatest ? SortedSetSelector.Type.MAX : SortedSetSelector.Type.MIN,
                                            missing)
                                    : new ToParentBlockJoinSortField(
                                            field.name(),
                                            SortField.Type.STRING,
                                            criterion.descending(),
                                            greatest,
                                            missing,
                                            greatest ? SortField.STRING_FIRST : SortField.STRING_LAST,
                                            nested.parents(),
                                            nested.children())),
                    format);
        }

        @Override
        public @Nullable Object toKey(@Nullable Object compared) {
            return compared == null ? null : BytesRef.deepCopyOf((BytesRef) compared);
        }

        @Override
        public @Nullable Object toCompared(@Nullable Object key) {
            return key;
        }

        @Override
        public @Nullable Object parse(@Nullable Object given) {
            return given == null ? null : format.parse(given);
        }

        @Override
        public @Nullable Object show(@Nullable Object key) {
            return key == null ? null : format.show(key);
        }
    }
}
