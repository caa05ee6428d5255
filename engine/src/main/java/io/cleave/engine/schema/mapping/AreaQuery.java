package io.cleave.engine.schema.mapping;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.ConstantScoreScorer;
import org.apache.lucene.search.ConstantScoreWeight;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.jspecify.annotations.Nullable;

/**
 * The points within a circle or a polygon, by the index or by doc values, whichever is cheaper in a segment. Lucene prepares each
 * way by relating the area to thousands of cells, which takes longer than most searches. Here that is done once for all cores,
 * and for doc values only if they are read.
 */
final class AreaQuery extends Query {
    /** Checking one document's value costs about as much as collecting this many from the index. */
    private static final int COST_OF_CHECK = 8;

    private static final IndexSearcher NO_CORE = noCore();

    private final Query byIndex;
    private final Supplier<Weight> indexWeight;
    private final Supplier<Weight> valuesWeight;

    /** Neither query may need a rewrite, or anything of the core that it searches. */
    AreaQuery(Query byIndex, Query byDocValues) {
        this.byIndex = byIndex;
        indexWeight = Suppliers.memoize(() -> weigh(byIndex));
        valuesWeight = Suppliers.memoize(() -> weigh(byDocValues));
    }

    private static IndexSearcher noCore() {
        try {
            return new IndexSearcher(new MultiReader());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Weight weigh(Query query) {
        try {
            return query.createWeight(NO_CORE, ScoreMode.COMPLETE_NO_SCORES, 1);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) {
        return new ConstantScoreWeight(this, boost) {
            @Override
            public @Nullable ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
                ScorerSupplier points = indexWeight.get().scorerSupplier(leaf);
                return points == null
                        ? null
                        : new ScorerSupplier() {
                            @Override
                            public Scorer get(long leadCost) throws IOException {
                                Scorer checking = cost() / COST_OF_CHECK > leadCost
                                        ? valuesWeight.get().scorer(leaf)
                                        : null;
                                Scorer chosen = checking == null ? points.get(leadCost) : checking;
                                return chosen.twoPhaseIterator() == null
                                        ? new ConstantScoreScorer(score(), mode, chosen.iterator())
                                        : new ConstantScoreScorer(score(), mode, chosen.twoPhaseIterator());
                            }

                            @Override
                            public long cost() {
                                return points.cost();
                            }
                        };
            }

            @Override
            public boolean isCacheable(LeafReaderContext leaf) {
                return true;
            }
        };
    }

    @Override
    public void visit(QueryVisitor visitor) {
        byIndex.visit(visitor.getSubVisitor(BooleanClause.Occur.MUST, this));
    }

    @Override
    public String toString(String field) {
        return byIndex.toString(field);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AreaQuery query && byIndex.equals(query.byIndex);
    }

    @Override
    public int hashCode() {
        return byIndex.hashCode();
    }
}
