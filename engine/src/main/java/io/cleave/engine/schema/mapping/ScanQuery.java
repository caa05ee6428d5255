package io.cleave.engine.schema.mapping;

import java.io.IOException;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.ConstantScoreScorer;
import org.apache.lucene.search.ConstantScoreWeight;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.TwoPhaseIterator;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.IOBooleanSupplier;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** Matches the documents that pass a test, for values that no index can find. It runs after cheaper clauses have. */
final class ScanQuery extends Query {
    private static final float COST = 1000;

    /** The documents of one segment that may match, and the test of the one at which they stand. */
    record Scan(DocIdSetIterator candidates, IOBooleanSupplier matches) {}

    private final String description;
    private final IOFunction<LeafReader, Scan> scans;

    ScanQuery(String description, IOFunction<LeafReader, Scan> scans) {
        this.description = description;
        this.scans = scans;
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) {
        return new ConstantScoreWeight(this, boost) {
            @Override
            public ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
                Scan scan = scans.apply(leaf.reader());
                return new DefaultScorerSupplier(
                        new ConstantScoreScorer(score(), mode, new TwoPhaseIterator(scan.candidates) {
                            @Override
                            public boolean matches() throws IOException {
                                return scan.matches.get();
                            }

                            @Override
                            public float matchCost() {
                                return COST;
                            }
                        }));
            }

            @Override
            public boolean isCacheable(LeafReaderContext leaf) {
                return false;
            }
        };
    }

    @Override
    public void visit(QueryVisitor visitor) {
        visitor.visitLeaf(this);
    }

    @Override
    public String toString(String defaultField) {
        return description;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ScanQuery query && scans.equals(query.scans);
    }

    @Override
    public int hashCode() {
        return scans.hashCode();
    }
}
