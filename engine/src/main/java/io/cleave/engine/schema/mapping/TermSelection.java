package io.cleave.engine.schema.mapping;

import java.io.IOException;
import java.util.function.Predicate;
import org.apache.lucene.index.FilteredTermsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.AutomatonQuery;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.util.AttributeSource;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** Lucene's machinery for patterns, for terms that are chosen by a test. */
final class TermSelection extends MultiTermQuery {
    private final AutomatonQuery pattern;
    private final IOFunction<Terms, TermsEnum> candidates;
    private final Predicate<BytesRef> wanted;

    /** The pattern is what highlighters and the cache of filters know it by. */
    TermSelection(
            AutomatonQuery pattern,
            RewriteMethod rewrite,
            IOFunction<Terms, TermsEnum> candidates,
            Predicate<BytesRef> wanted) {
        super(pattern.getField(), rewrite);
        this.pattern = pattern;
        this.candidates = candidates;
        this.wanted = wanted;
    }

    @Override
    protected TermsEnum getTermsEnum(Terms terms, AttributeSource attributes) throws IOException {
        return new FilteredTermsEnum(candidates.apply(terms), false) {
            @Override
            protected AcceptStatus accept(BytesRef term) {
                return wanted.test(term) ? AcceptStatus.YES : AcceptStatus.NO;
            }
        };
    }

    @Override
    public void visit(QueryVisitor visitor) {
        pattern.visit(visitor);
    }

    @Override
    public String toString(String defaultField) {
        return pattern.toString(defaultField);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TermSelection selection && pattern.equals(selection.pattern);
    }

    @Override
    public int hashCode() {
        return pattern.hashCode();
    }
}
