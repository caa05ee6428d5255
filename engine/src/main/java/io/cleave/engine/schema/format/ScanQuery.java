package io.cleave.engine.schema.format;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.BooleanClause;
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
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.IOBooleanSupplier;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** Matches the documents that pass a test, for values that no index can find. It runs after cheaper clauses have. */
public final class ScanQuery extends Query {
    private static final float COST = 1000;

    /** Above that of any other query, since a script can fail on a document that another clause would have kept from it. */
    private static final float COST_OF_SCRIPT = 1e12f;

    /** The documents of one segment that may match, and the test of the one at which they stand. */
    public record Scan(DocIdSetIterator candidates, IOBooleanSupplier matches) {}

    private final String description;
    private final IOFunction<LeafReader, Scan> scans;

    private final float cost;

    public ScanQuery(String description, IOFunction<LeafReader, Scan> scans) {
        this(description, scans, COST);
    }

    private ScanQuery(String description, IOFunction<LeafReader, Scan> scans, float cost) {
        this.description = description;
        this.scans = scans;
        this.cost = cost;
    }

    /** Runs a script's test on every live document that the other clauses match. */
    public static Query scripted(String description, Function<LeafReader, IntPredicate> tests) {
        return new ScanQuery(
                description,
                segment -> {
                    DocIdSetIterator all = DocIdSetIterator.all(segment.maxDoc());
                    Bits live = segment.getLiveDocs();
                    IntPredicate test = tests.apply(segment);
                    return new Scan(all, () -> (live == null || live.get(all.docID())) && test.test(all.docID()));
                },
                COST_OF_SCRIPT);
    }

    /** Whether any part of a query runs a script to find its matches. */
    public static boolean runsScript(Query query) {
        AtomicBoolean found = new AtomicBoolean();
        query.visit(new QueryVisitor() {
            @Override
            public void visitLeaf(Query leaf) {
                found.compareAndSet(false, leaf instanceof ScanQuery scan && scan.cost == COST_OF_SCRIPT);
            }

            @Override
            public QueryVisitor getSubVisitor(BooleanClause.Occur occur, Query parent) {
                return this;
            }
        });
        return found.get();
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
                                return cost;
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
