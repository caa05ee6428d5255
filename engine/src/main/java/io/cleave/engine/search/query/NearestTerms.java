package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.Expansions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.lucene.index.FilteredTermsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TopTermsRewrite;
import org.apache.lucene.util.AttributeSource;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Rewrites a fuzzy term to the nearest terms of the whole collection. */
final class NearestTerms extends MultiTermQuery.RewriteMethod implements Expansions.Pattern {
    private final Term term;
    private final int edits;
    private final Fuzziness fuzziness;

    /** Under an alias's filter, only the terms of these documents count. */
    private final @Nullable VisibleDocuments visible;

    private NearestTerms(Term term, int edits, Fuzziness fuzziness, @Nullable VisibleDocuments visible) {
        this.term = term;
        this.edits = edits;
        this.fuzziness = fuzziness;
        this.visible = visible;
    }

    static Query of(Term term, int edits, Fuzziness fuzziness, @Nullable VisibleDocuments visible) {
        return new FuzzyQuery(
                term,
                edits,
                fuzziness.prefixLength(),
                fuzziness.maxExpansions(),
                fuzziness.transpositions(),
                // A constant score tells of no term.
                fuzziness.scoring() == TermRewrite.Scoring.CONSTANT
                        ? MultiTermQuery.CONSTANT_SCORE_BLENDED_REWRITE
                        : new NearestTerms(term, edits, fuzziness, visible));
    }

    @Override
    public String key() {
        return "~%d,%d,%d,%b,%d:%s%s"
                .formatted(
                        edits,
                        fuzziness.prefixLength(),
                        fuzziness.maxExpansions(),
                        fuzziness.transpositions(),
                        field().length(),
                        field(),
                        term.bytes());
    }

    @Override
    public String field() {
        return term.field();
    }

    @Override
    public Expansions findIn(IndexSearcher core) throws IOException {
        List<Expansions.Expansion> found = new ArrayList<>();
        var _ = new FuzzyQuery(
                term,
                edits,
                fuzziness.prefixLength(),
                fuzziness.maxExpansions(),
                fuzziness.transpositions(),
                new Collecting(found)) {
            @Override
            protected TermsEnum getTermsEnum(Terms terms, AttributeSource attributes) throws IOException {
                TermsEnum near = super.getTermsEnum(terms, attributes);
                return visible == null
                        ? near
                        : new FilteredTermsEnum(near, false) {
                            @Override
                            protected AcceptStatus accept(BytesRef each) throws IOException {
                                return visible.have(new Term(field, each), core) ? AcceptStatus.YES : AcceptStatus.NO;
                            }
                        };
            }
        }.rewrite(core);
        return new Expansions(fuzziness.maxExpansions(), found);
    }

    /** Lucene's own choice of the best terms, which narrows the search as it goes. */
    private final class Collecting extends TopTermsRewrite<List<Expansions.Expansion>> {
        private final List<Expansions.Expansion> found;

        Collecting(List<Expansions.Expansion> found) {
            super(fuzziness.maxExpansions());
            this.found = found;
        }

        @Override
        protected int getMaxSize() {
            return Integer.MAX_VALUE;
        }

        @Override
        protected List<Expansions.Expansion> getTopLevelBuilder() {
            return found;
        }

        @Override
        protected void addClause(
                List<Expansions.Expansion> list, Term each, int docCount, float boost, TermStates states) {
            list.add(new Expansions.Expansion(each, boost));
        }

        @Override
        protected Query build(List<Expansions.Expansion> list) {
            return MatchNoDocsQuery.INSTANCE;
        }
    }

    @Override
    public Query rewrite(IndexSearcher searcher, MultiTermQuery query) throws IOException {
        return TermRewrite.expand(this, fuzziness.scoring(), searcher);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NearestTerms terms
                && key().equals(terms.key())
                && fuzziness.equals(terms.fuzziness)
                && Objects.equals(visible, terms.visible);
    }

    @Override
    public int hashCode() {
        return term.hashCode();
    }
}
