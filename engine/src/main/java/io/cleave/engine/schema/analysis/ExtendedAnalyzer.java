package io.cleave.engine.schema.analysis;

import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.AnalyzerWrapper;
import org.apache.lucene.analysis.TokenStream;

/** An analyser with one more filter at its end. */
public final class ExtendedAnalyzer extends AnalyzerWrapper {
    private final Analyzer base;
    private final UnaryOperator<TokenStream> filter;

    private ExtendedAnalyzer(Analyzer base, UnaryOperator<TokenStream> filter) {
        super(GLOBAL_REUSE_STRATEGY);
        this.base = base;
        this.filter = filter;
    }

    /** It has a pool of its own, and takes no stream from that of the analyser which it extends. */
    public static Analyzer of(Analyzer base, UnaryOperator<TokenStream> filter) {
        return new PooledAnalyzer(new ExtendedAnalyzer(unpooled(base), filter));
    }

    /** The analyser as one that another may wrap, which then reuses its streams in its own way. */
    public static Analyzer unpooled(Analyzer analyzer) {
        return analyzer instanceof PooledAnalyzer pooled ? pooled.getWrappedAnalyzer("") : analyzer;
    }

    @Override
    protected Analyzer getWrappedAnalyzer(String field) {
        return base;
    }

    @Override
    protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents components) {
        return new TokenStreamComponents(components.getSource(), filter.apply(components.getTokenStream()));
    }
}
