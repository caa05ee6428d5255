package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.AnalyzerWrapper;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.jspecify.annotations.Nullable;

/**
 * Lends token streams from a small pool. Lucene would keep one for each thread, and as every request has a new thread,
 * every request would build its own and register it under a lock.
 */
final class PooledAnalyzer extends AnalyzerWrapper {
    private static final int SLOTS = Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4;

    private static final int TOKEN_BYTES = 192;
    private static final int CHARGED_AT_ONCE = 64 << 10;

    private final Analyzer delegate;
    private final Pool pool;

    PooledAnalyzer(Analyzer delegate) {
        this(delegate, new Pool());
    }

    private PooledAnalyzer(Analyzer delegate, Pool pool) {
        super(pool);
        this.delegate = delegate;
        this.pool = pool;
    }

    @Override
    protected Analyzer getWrappedAnalyzer(String field) {
        return delegate;
    }

    @Override
    protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents components) {
        return new Loan(components, pool).components;
    }

    private static final class Pool extends ReuseStrategy {
        private final AtomicReferenceArray<@Nullable Loan> idle = new AtomicReferenceArray<>(SLOTS);

        private static int slot() {
            return (int) Thread.currentThread().threadId() & (SLOTS - 1);
        }

        @Override
        public @Nullable TokenStreamComponents getReusableComponents(Analyzer analyzer, String field) {
            Loan loan = idle.getAndSet(slot(), null);
            if (loan == null) {
                return null;
            }
            loan.borrower = Thread.currentThread().threadId();
            return loan.components;
        }

        @Override
        public void setReusableComponents(Analyzer analyzer, String field, TokenStreamComponents components) {
            // They join the pool when they are closed.
        }
    }

    private static final class Loan extends TokenFilter {
        private final TokenStreamComponents components;
        private final Pool pool;
        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private long borrower = Thread.currentThread().threadId();
        private long uncharged;

        Loan(TokenStreamComponents lent, Pool pool) {
            super(lent.getTokenStream());
            this.components = new TokenStreamComponents(lent.getSource(), this);
            this.pool = pool;
        }

        @Override
        public boolean incrementToken() throws IOException {
            boolean more = input.incrementToken();
            // Query builders and highlighters keep every token.
            uncharged += TOKEN_BYTES + 2L * term.length();
            if (uncharged > CHARGED_AT_ONCE) {
                MemoryAccount.current().charge(uncharged);
                uncharged = 0;
            }
            return more;
        }

        @Override
        public void close() throws IOException {
            // Lucene's query builder closes twice, and by the second time another thread may have the stream.
            if (borrower == Thread.currentThread().threadId()) {
                borrower = 0;
                super.close();
                pool.idle.setRelease(Pool.slot(), this);
            }
        }
    }
}
