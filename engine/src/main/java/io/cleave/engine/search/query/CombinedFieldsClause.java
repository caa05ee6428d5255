package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.synonym.word2vec.TermAndBoost;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.QueryBuilder;
import org.jspecify.annotations.Nullable;

/** The {@code combined_fields} query, which scores as if the fields were one. */
record CombinedFieldsClause(
        List<String> fields,
        String text,
        BooleanClause.Occur operator,
        @Nullable String minimum,
        boolean synonymPhrases,
        Clause ifNoTerms)
        implements Clause {
    static Clause read(Options options) {
        if (!options.has("fields")) {
            throw options.refusal("requires [fields]");
        }
        return new CombinedFieldsClause(
                options.strings("fields"),
                options.requiredString("query"),
                Match.operator(options, "operator"),
                options.string("minimum_should_match"),
                options.flag("auto_generate_synonyms_phrase_query", true),
                Match.ifNoTerms(options));
    }

    @Override
    public Query build(QueryContext context) {
        WeightedFields weighted = WeightedFields.of(fields, context);
        Set<Analyzer> analyzers = new HashSet<>();
        for (MappedField field : weighted.boosts().keySet()) {
            if (!field.hasTerms() || !field.terms().isTokenized()) {
                throw Options.illegal("Field [%s] of type [%s] does not support [combined_fields] queries"
                        .formatted(field.name(), field.type()));
            }
            analyzers.add(field.terms().searchAnalyzer(false));
        }
        if (analyzers.size() > 1) {
            throw Options.illegal("All fields in [combined_fields] query must have the same search analyzer");
        }
        if (analyzers.isEmpty()) {
            return MatchNoDocsQuery.INSTANCE;
        }
        QueryBuilder builder = new QueryBuilder(analyzers.iterator().next()) {
            @Override
            protected Query newTermQuery(Term term, float boost) {
                CombinedFieldQuery.Builder combined = new CombinedFieldQuery.Builder(term.bytes());
                weighted.boosts().forEach((field, weight) -> combined.addField(field.name(), weight));
                return combined.build();
            }

            @Override
            protected Query newSynonymQuery(String field, TermAndBoost[] terms) {
                return new DisjunctionMaxQuery(
                        Stream.of(terms)
                                .map(term -> newTermQuery(new Term(field, term.term()), 1))
                                .toList(),
                        0);
            }

            @Override
            protected Query analyzePhrase(String field, TokenStream stream, int slop) throws IOException {
                List<Query> phrases = new ArrayList<>();
                PhraseQuery phrase = (PhraseQuery) super.analyzePhrase(field, stream, slop);
                weighted.boosts()
                        .forEach((other, weight) -> phrases.add(QueryContext.boosted(
                                new PhraseQuery(
                                        slop,
                                        other.name(),
                                        Stream.of(phrase.getTerms())
                                                .map(Term::bytes)
                                                .toArray(BytesRef[]::new)),
                                weight)));
                return QueryContext.anyOf(phrases);
            }
        };
        builder.setAutoGenerateMultiTermSynonymsPhraseQuery(synonymPhrases
                && weighted.boosts().keySet().stream()
                        .allMatch(field -> field.terms().hasPositions()));
        Query query = builder.createBooleanQuery("", text, operator);
        return query == null ? ifNoTerms.build(context) : MinimumShouldMatch.apply(query, minimum);
    }
}
