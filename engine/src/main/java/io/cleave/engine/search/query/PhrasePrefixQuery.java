package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.Expansions;
import io.cleave.engine.search.segment.ScoredTerms;
import io.cleave.engine.search.segment.TermFacts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;
import org.jspecify.annotations.Nullable;

/** A phrase whose last word stands for the first few terms that start with it. */
final class PhrasePrefixQuery extends Query implements Expansions.Pattern {
    private final MultiPhraseQuery phrase;
    private final int maxExpansions;
    private final @Nullable VisibleDocuments visible;

    private PhrasePrefixQuery(MultiPhraseQuery phrase, int maxExpansions, @Nullable VisibleDocuments visible) {
        this.visible = visible;
        this.phrase = phrase;
        this.maxExpansions = maxExpansions;
    }

    /** Takes any of the queries that Lucene builds for a phrase. */
    static Query of(Query query, int maxExpansions, @Nullable VisibleDocuments visible) {
        MultiPhraseQuery.Builder builder = new MultiPhraseQuery.Builder();
        switch (query) {
            case TermQuery term -> builder.add(term.getTerm());
            case SynonymQuery synonyms -> builder.add(synonyms.getTerms().toArray(Term[]::new));
            case PhraseQuery words -> {
                builder.setSlop(words.getSlop());
                for (int i = 0; i < words.getTerms().length; i++) {
                    builder.add(new Term[] {words.getTerms()[i]}, words.getPositions()[i]);
                }
            }
            case MultiPhraseQuery words -> builder = new MultiPhraseQuery.Builder(words);
            case BooleanQuery paths -> {
                return QueryContext.anyOf(paths.clauses().stream()
                        .map(path -> of(path.query(), maxExpansions, visible))
                        .toList());
            }
            default -> throw new IllegalStateException("not a phrase: " + query);
        }
        return new PhrasePrefixQuery(builder.build(), maxExpansions, visible);
    }

    private Term[] prefixes() {
        return phrase.getTermArrays()[phrase.getTermArrays().length - 1];
    }

    @Override
    public String key() {
        return "*%d,%d:%s%s"
                .formatted(
                        maxExpansions,
                        field().length(),
                        field(),
                        Stream.of(prefixes()).map(Term::bytes).toList());
    }

    @Override
    public String field() {
        return prefixes()[0].field();
    }

    /** The terms of an earlier prefix come first. */
    @Override
    public Expansions findIn(IndexSearcher core) throws IOException {
        List<Expansions.Expansion> found = new ArrayList<>();
        int place = 0;
        for (Term prefix : prefixes()) {
            Terms all = MultiTerms.getTerms(core.getIndexReader(), prefix.field());
            TermsEnum terms = all == null ? TermsEnum.EMPTY : all.iterator();
            BytesRef term = terms.seekCeil(prefix.bytes()) == TermsEnum.SeekStatus.END ? null : terms.term();
            for (;
                    term != null && StringHelper.startsWith(term, prefix.bytes()) && found.size() < maxExpansions;
                    term = terms.next()) {
                Term expansion = new Term(prefix.field(), term);
                if (visible == null || visible.have(expansion, core)) {
                    found.add(new Expansions.Expansion(expansion, place));
                }
            }
            place--;
        }
        return new Expansions(maxExpansions, found);
    }

    @Override
    public Query rewrite(IndexSearcher searcher) throws IOException {
        Term[][] words = phrase.getTermArrays();
        List<Term> expansions = TermFacts.of(searcher).expand(this).terms();
        if (expansions.isEmpty()) {
            return MatchNoDocsQuery.INSTANCE;
        }
        MultiPhraseQuery.Builder builder = new MultiPhraseQuery.Builder().setSlop(phrase.getSlop());
        for (int i = 0; i < words.length; i++) {
            builder.add(i < words.length - 1 ? words[i] : expansions.toArray(Term[]::new), phrase.getPositions()[i]);
        }
        return builder.build();
    }

    @Override
    public void visit(QueryVisitor visitor) {
        if (visitor instanceof ScoredTerms scored) {
            scored.add(this);
        }
        Term[][] words = phrase.getTermArrays();
        for (int i = 0; i < words.length; i++) {
            for (Term term : words[i]) {
                (i < words.length - 1 ? new TermQuery(term) : new PrefixQuery(term)).visit(visitor);
            }
        }
    }

    @Override
    public String toString(String field) {
        return phrase.toString(field) + "*";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PhrasePrefixQuery query
                && phrase.equals(query.phrase)
                && maxExpansions == query.maxExpansions
                && Objects.equals(visible, query.visible);
    }

    @Override
    public int hashCode() {
        return 31 * phrase.hashCode() + maxExpansions;
    }
}
