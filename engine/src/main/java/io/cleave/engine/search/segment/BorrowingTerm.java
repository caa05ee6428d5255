package io.cleave.engine.search.segment;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.Weight;
import org.jspecify.annotations.Nullable;

/** A term that scores as if it had other statistics, such as those of a commoner spelling. */
public final class BorrowingTerm extends Query {
    private final TermQuery term;
    private final TermStatistics borrowed;

    public BorrowingTerm(Term term, TermStatistics borrowed) {
        this.term = new TermQuery(term);
        this.borrowed = borrowed;
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) throws IOException {
        return searcher instanceof CoreSearcher core && mode.needsScores()
                ? core.weigh(List.of(borrowed), term, mode, boost)
                : searcher.createWeight(term, mode, boost);
    }

    @Override
    public void visit(QueryVisitor visitor) {
        term.visit(visitor);
    }

    @Override
    public String toString(String field) {
        return term.toString(field);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BorrowingTerm query && term.equals(query.term) && borrowed.equals(query.borrowed);
    }

    @Override
    public int hashCode() {
        return term.hashCode();
    }
}
