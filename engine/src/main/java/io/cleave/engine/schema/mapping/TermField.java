package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Predicate;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.SortedSetDocValuesField;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.AutomatonQuery;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermRangeQuery;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.ByteRunAutomaton;
import org.jspecify.annotations.Nullable;

/** A field whose values are terms, and so can be matched by prefix, wildcard and the like. */
public abstract class TermField extends MappedField {
    private final Similarity similarity;

    TermField(FieldSpec spec, boolean mayHaveDocValues) {
        super(spec, mayHaveDocValues);
        similarity = Similarities.named(spec.options().string("similarity", "default"), spec.settings());
    }

    Similarity similarity() {
        return similarity;
    }

    @Override
    public final boolean hasTerms() {
        return true;
    }

    @Override
    public final TermField terms() {
        return this;
    }

    /** Whether the index has its terms under its name and as they are, so that Lucene's own queries can look them up. */
    public boolean hasPlainTerms() {
        return isIndexed();
    }

    /** Whether a value is many terms. */
    public boolean isTokenized() {
        return false;
    }

    public boolean hasPositions() {
        return false;
    }

    /** The positions that lie between two values. */
    public int positionGap() {
        return 0;
    }

    /** Whether a value may be longer than Lucene allows a term to be. */
    public boolean hasImmenseValues() {
        return false;
    }

    public Analyzer indexAnalyzer() {
        return Analysis.KEYWORD;
    }

    public Analyzer searchAnalyzer(boolean quoted) {
        return indexAnalyzer();
    }

    /** The term that a term-level query looks for. */
    public BytesRef term(String value) {
        return new BytesRef(value);
    }

    /** The term under which the index has one that analysis has made. */
    public BytesRef indexedAs(BytesRef term) {
        return term;
    }

    /** Finds the values that fit a pattern. A field that keeps values other than as terms must look there too. */
    public Query matching(AutomatonQuery pattern) {
        return pattern;
    }

    static Predicate<BytesRef> acceptor(AutomatonQuery pattern) {
        ByteRunAutomaton automaton = new ByteRunAutomaton(pattern.getAutomaton(), pattern.isAutomatonBinary());
        return value -> automaton.run(value.bytes, value.offset, value.length);
    }

    public final MultiTermQuery.RewriteMethod multiTermRewrite() {
        return isIndexed() ? MultiTermQuery.CONSTANT_SCORE_BLENDED_REWRITE : MultiTermQuery.DOC_VALUES_REWRITE;
    }

    @Override
    public Query termQuery(Object value, long now) {
        BytesRef term = term(value.toString());
        return isIndexed()
                ? new TermQuery(new Term(name(), term))
                : SortedSetDocValuesField.newSlowExactQuery(name(), term);
    }

    @Override
    public Query termsQuery(List<Object> values, long now) {
        return new TermInSetQuery(
                multiTermRewrite(),
                name(),
                values.stream().map(value -> term(value.toString())).toList());
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        return matching(new TermRangeQuery(
                name(),
                bounds.lower() == null ? null : term(bounds.lower().toString()),
                bounds.upper() == null ? null : term(bounds.upper().toString()),
                bounds.includesLower(),
                bounds.includesUpper(),
                multiTermRewrite()));
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.TEXT.withPattern(pattern);
    }
}
