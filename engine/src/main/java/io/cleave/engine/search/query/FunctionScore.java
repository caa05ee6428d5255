package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DoubleValues;
import org.apache.lucene.search.DoubleValuesSource;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/** A query's scores, combined with functions of each document. */
final class FunctionScore extends DoubleValuesSource {
    enum Mode {
        MULTIPLY((left, right) -> left * right),
        SUM(Double::sum),
        AVG(Double::sum),
        MAX(Math::max),
        MIN(Math::min),
        FIRST((first, _) -> first),
        REPLACE((_, last) -> last);

        @SuppressWarnings("ImmutableEnumChecker") // The operators have no state.
        private final DoubleBinaryOperator combine;

        Mode(DoubleBinaryOperator combine) {
            this.combine = combine;
        }
    }

    /** A function that applies to the documents for which the filter has a value. */
    record Weighted(DoubleValuesSource filter, ScoreFunction function, float weight) {}

    private final List<Weighted> functions;
    private final Mode amongFunctions;
    private final Mode withQuery;
    private final double maxBoost;
    /** Whether it stands without a query, as {@link #of} makes it. No request can give an infinite {@code max_boost}. */
    private final boolean alone;

    FunctionScore(List<Weighted> functions, Mode amongFunctions, Mode withQuery, double maxBoost) {
        this.functions = functions;
        this.amongFunctions = amongFunctions;
        this.withQuery = withQuery;
        this.maxBoost = maxBoost;
        alone = maxBoost == Double.POSITIVE_INFINITY;
    }

    /** The values of one function alone. */
    static FunctionScore of(ScoreFunction function) {
        return of(constant(1), function);
    }

    private static FunctionScore of(DoubleValuesSource filter, ScoreFunction function) {
        return new FunctionScore(
                List.of(new Weighted(filter, function, 1)), Mode.FIRST, Mode.REPLACE, Double.POSITIVE_INFINITY);
    }

    /**
     * The same, for a function that decides what matches, which Lucene may ask about any document. It can fail on one, so it is
     * kept from those that are deleted or that the search may not see. They get 1.
     */
    static FunctionScore ofVisible(ScoreFunction function, QueryContext context) {
        Query visible = context.visibility();
        return of(visible == null ? constant(1) : fromQuery(new ConstantScoreQuery(visible)), segment -> {
            Bits live = segment.getLiveDocs();
            ScoreFunction.Reader values = function.open(segment);
            return live == null ? values : doc -> live.get(doc) ? values.valueOf(doc) : 1;
        });
    }

    @Override
    public DoubleValues getValues(LeafReaderContext leaf, DoubleValues scores) throws IOException {
        DoubleValues[] filters = new DoubleValues[functions.size()];
        ScoreFunction.Reader[] readers = new ScoreFunction.Reader[functions.size()];
        for (int i = 0; i < readers.length; i++) {
            filters[i] = functions.get(i).filter.getValues(leaf, null);
            readers[i] = functions.get(i).function.open(leaf.reader(), scores);
        }
        return new DoubleValues() {
            private double score;

            @Override
            public boolean advanceExact(int doc) throws IOException {
                double factor = Math.min(factor(doc, filters, readers), maxBoost);
                score = withQuery.combine.applyAsDouble(
                                !alone && scores.advanceExact(doc) ? scores.doubleValue() : 0, factor)
                        / (withQuery == Mode.AVG ? 2 : 1);
                if (!(score >= 0 && factor >= 0)) {
                    throw Options.illegal("function score query returned an invalid score: " + score);
                }
                return true;
            }

            @Override
            public double doubleValue() {
                return score;
            }
        };
    }

    private double factor(int doc, DoubleValues[] filters, ScoreFunction.Reader[] readers) throws IOException {
        double factor = 1;
        double weights = 0;
        boolean any = false;
        for (int i = 0; i < readers.length && !(any && amongFunctions == Mode.FIRST); i++) {
            if (filters[i].advanceExact(doc)) {
                double value = readers[i].valueOf(doc) * functions.get(i).weight;
                factor = any ? amongFunctions.combine.applyAsDouble(factor, value) : value;
                weights += functions.get(i).weight;
                any = true;
            }
        }
        return amongFunctions == Mode.AVG && weights != 0 ? factor / weights : factor;
    }

    @Override
    public DoubleValuesSource rewrite(IndexSearcher searcher) throws IOException {
        List<Weighted> rewritten = new ArrayList<>();
        for (Weighted each : functions) {
            rewritten.add(new Weighted(each.filter.rewrite(searcher), each.function, each.weight));
        }
        return new FunctionScore(rewritten, amongFunctions, withQuery, maxBoost);
    }

    @Override
    public boolean needsScores() {
        return !alone;
    }

    @Override
    public boolean isCacheable(LeafReaderContext leaf) {
        return false;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FunctionScore score
                && functions.equals(score.functions)
                && amongFunctions == score.amongFunctions
                && withQuery == score.withQuery
                && maxBoost == score.maxBoost;
    }

    @Override
    public int hashCode() {
        return functions.hashCode();
    }

    @Override
    public String toString() {
        return "%s of the query's score and the %s of %d functions"
                .formatted(withQuery, amongFunctions, functions.size());
    }
}
