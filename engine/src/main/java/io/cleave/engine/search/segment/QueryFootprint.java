package io.cleave.engine.search.segment;

import io.cleave.engine.support.memory.MemoryAccount;
import java.util.function.Supplier;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.automaton.ByteRunAutomaton;

/** Estimates the memory that the clauses of a query take: by themselves, and while they run. */
public final class QueryFootprint extends QueryVisitor {
    private static final int CLAUSE_BYTES = 160;
    /** A clause's buffers for the segment that it is reading. */
    private static final int SCORER_BYTES = 4096;
    /** Where a term is in one segment. */
    private static final int TERM_STATE_BYTES = 192;

    private long terms;
    private long otherClauses;
    private long ownBytes;

    private QueryFootprint(Query query) {
        query.visit(this);
    }

    /** Charges a query that has just been built, and returns it. */
    public static Query charged(Query query) {
        MemoryAccount.current().charge(new QueryFootprint(query).ownBytes);
        return query;
    }

    /** What a rewritten query needs to run on a core. Any clause but a term may gather a segment's matches in a bit set. */
    static long toRun(Query rewritten, IndexReader core) {
        QueryFootprint clauses = new QueryFootprint(rewritten);
        int largest = 0;
        for (LeafReaderContext leaf : core.leaves()) {
            largest = Math.max(largest, leaf.reader().maxDoc());
        }
        return clauses.terms
                        * (SCORER_BYTES
                                + (long) TERM_STATE_BYTES * core.leaves().size())
                + clauses.otherClauses * (SCORER_BYTES + largest / Byte.SIZE);
    }

    @Override
    public void consumeTerms(Query query, Term... consumed) {
        terms += consumed.length;
        for (Term term : consumed) {
            ownBytes += CLAUSE_BYTES + term.bytes().length;
        }
    }

    @Override
    public void consumeTermsMatching(Query query, String field, Supplier<ByteRunAutomaton> automaton) {
        visitLeaf(query);
    }

    @Override
    public void visitLeaf(Query query) {
        otherClauses++;
        ownBytes += query instanceof Accountable measured ? measured.ramBytesUsed() : CLAUSE_BYTES;
    }

    @Override
    public QueryVisitor getSubVisitor(BooleanClause.Occur occur, Query parent) {
        return this;
    }
}
