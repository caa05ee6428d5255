package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.FieldFormats;
import java.util.List;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.LongField;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.SortedNumericDocValuesField;
import org.apache.lucene.index.DocValuesSkipIndexType;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.NumericUtils;

/** A field whose values are longs in the index: points to find ranges, and doc values to sort and to check them. */
abstract class NumericField extends MappedField {
    private final FieldType schema = new FieldType();
    private final boolean ignoresMalformed;
    private final boolean hasPoints;
    private final boolean isLog;

    /** In a clustered field, neighbouring documents tend to have near values, so that a skip index pays. */
    NumericField(FieldSpec spec, boolean clustered) {
        super(spec, true);
        ignoresMalformed = spec.inherited("ignore_malformed", false);
        isLog = IndexMode.of(spec.settings()) == IndexMode.LOGSDB;
        hasPoints = isIndexed() && !(hasDocValues() && isLog);
        if (hasPoints) {
            schema.setDimensions(1, Long.BYTES);
        }
        if (hasDocValues()) {
            schema.setDocValuesType(DocValuesType.SORTED_NUMERIC);
            schema.setDocValuesSkipIndexType(
                    clustered || !hasPoints ? DocValuesSkipIndexType.RANGE : DocValuesSkipIndexType.NONE);
        }
        schema.freeze();
    }

    /** The longs from {@code min} to {@code max}, both included. */
    record Span(long min, long max) {
        static final Span EMPTY = new Span(1, 0);

        static Span of(long lower, boolean includesLower, long upper, boolean includesUpper) {
            if ((!includesLower && lower == Long.MAX_VALUE) || (!includesUpper && upper == Long.MIN_VALUE)) {
                return EMPTY;
            }
            return new Span(includesLower ? lower : lower + 1, includesUpper ? upper : upper - 1);
        }
    }

    abstract Span span(Bounds bounds);

    @Override
    final boolean ignoresMalformed() {
        return ignoresMalformed;
    }

    @Override
    public FieldFormats formats() {
        return isLog ? FieldFormats.PACKED : FieldFormats.DEFAULT;
    }

    final void addStored(long value, List<IndexableField> document) {
        byte[] point = new byte[Long.BYTES];
        NumericUtils.longToSortableBytes(value, point, 0);
        emit(new Value.Exact(name(), schema, new BytesRef(point), value), document);
    }

    @Override
    public final Query rangeQuery(Bounds bounds) {
        Span span = span(bounds);
        return span.min > span.max
                ? MatchNoDocsQuery.INSTANCE
                : fitting(
                        LongPoint.newRangeQuery(name(), span.min, span.max),
                        SortedNumericDocValuesField.newSlowRangeQuery(name(), span.min, span.max));
    }

    @Override
    public final Query termsQuery(List<Object> values, long now) {
        List<Span> spans = values.stream()
                .map(value -> span(Bounds.exactly(value, now)))
                .filter(span -> span.min <= span.max)
                .toList();
        if (spans.stream().anyMatch(span -> span.min < span.max)) {
            return super.termsQuery(values, now);
        }
        long[] points = spans.stream().mapToLong(Span::min).toArray();
        return fitting(
                LongPoint.newSetQuery(name(), points), SortedNumericDocValuesField.newSlowSetQuery(name(), points));
    }

    private Query fitting(Query byPoints, Query byDocValues) {
        return hasPoints || !hasDocValues() ? cheaperOf(byPoints, byDocValues) : byDocValues;
    }

    /** Scores 1 at the origin, and a half at the pivot's distance from it. */
    final Query nearness(long origin, long pivot) {
        // Lucene's own checks the pivot, and skips far documents by their points.
        Query byPoints = LongField.newDistanceFeatureQuery(require(Ability.SORT).name(), 1, origin, pivot);
        return hasPoints ? byPoints : new FunctionScoreQuery(existsQuery(), new Nearness(name(), origin, pivot));
    }
}
