package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A match on several fields. */
record MultiMatch(Type type, float tieBreaker) {
    enum Type {
        BEST_FIELDS(Match.Kind.WORDS, 0),
        MOST_FIELDS(Match.Kind.WORDS, 1),
        /** Looks for each term in any of the fields, as if they were one. */
        CROSS_FIELDS(Match.Kind.WORDS, 0),
        PHRASE(Match.Kind.PHRASE, 0),
        PHRASE_PREFIX(Match.Kind.PHRASE_PREFIX, 0),
        BOOL_PREFIX(Match.Kind.WORDS_PREFIX, 1);

        final Match.Kind kind;
        final float tieBreaker;

        Type(Match.Kind kind, float tieBreaker) {
            this.kind = kind;
            this.tieBreaker = tieBreaker;
        }
    }

    static MultiMatch parse(Options options) {
        Type type = options.choice("type", Type.BEST_FIELDS);
        return new MultiMatch(type, (float) options.number("tie_breaker", type.tieBreaker));
    }

    @Nullable
    Query on(WeightedFields fields, Match match, Object value, QueryContext context) {
        if (type != Type.CROSS_FIELDS
                || match.kind().isPhrase()
                || fields.boosts().size() < 2) {
            return fields.best(tieBreaker, field -> match.on(field, value, context));
        }
        Map<Analyzer, Map<TermField, Float>> alike = new LinkedHashMap<>();
        List<Query> queries = fields.each(field -> {
            if (field.hasTerms() && field.terms().hasPlainTerms()) {
                TermField terms = field.terms();
                alike.computeIfAbsent(match.analyzerFor(terms, context), _ -> new LinkedHashMap<>())
                        .put(terms, fields.boosts().get(field));
                return null;
            }
            return match.on(field, value, context);
        });
        for (Map<TermField, Float> group : alike.values()) {
            Query query = match.analysed(
                    group.keySet().iterator().next(), value.toString(), term -> blend(term, group), context);
            if (query != null) {
                queries.add(query);
            }
        }
        return WeightedFields.best(tieBreaker, queries);
    }

    private Query blend(Term term, Map<TermField, Float> group) {
        Map<Term, Float> boosts = new LinkedHashMap<>();
        group.forEach((field, boost) -> boosts.put(new Term(field.name(), field.indexedAs(term.bytes())), boost));
        return new BlendedTerm(boosts, tieBreaker);
    }
}
