package io.cleave.engine.search.query;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.term.Passage;
import io.cleave.engine.search.term.TermChoice;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.search.term.TermProbe;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The {@code more_like_this} query. It chooses its terms by their counts in all the searched collections. */
record MoreLikeThisClause(
        List<String> fields,
        List<Example> like,
        List<Example> unlike,
        TermChoice choice,
        String minimum,
        float termBoost,
        boolean include,
        boolean strict)
        implements Clause {
    /** A text, a document that is given, or the address of one. */
    record Example(Passage passage, @Nullable DocumentAddress address) {
        static Example read(Object json, List<String> fields, @Nullable String analyzer) {
            if (!(json instanceof Map)) {
                return new Example(
                        new Passage(
                                new BytesRef(json.toString()),
                                false,
                                fields,
                                new TreeMap<>(analyzer == null ? Map.of() : Map.of("*", analyzer))),
                        null);
            }
            Options options = Options.of("like", json);
            Object given = options.take("doc");
            String index = options.string("_index", "");
            String routing = options.joined("routing");
            Example example = new Example(
                    new Passage(
                            Json.write(out -> out.writePOJO(given)),
                            true,
                            options.has("fields") ? options.strings("fields") : given == null ? fields : List.of("*"),
                            Passage.analyzersIn(options)),
                    given == null
                            ? new DocumentAddress(index, options.requiredString("_id"), routing, List.of())
                            : null);
            options.done();
            return example;
        }

        static List<Passage> passages(List<Example> examples, Lookups lookups) {
            return examples.stream()
                    .flatMap(example -> example.address == null
                            ? Stream.of(example.passage)
                            : Stream.ofNullable(lookups.sourceIfAny(example.address))
                                    .map(source -> new Passage(
                                            source, true, example.passage.fields(), example.passage.analyzers())))
                    .toList();
        }
    }

    static Clause read(Options options) {
        List<String> fields = options.strings("fields");
        String analyzer = options.string("analyzer");
        Function<String, List<Example>> examples = key -> options.list(key).stream()
                .map(json -> Example.read(json, fields, analyzer))
                .toList();
        List<Example> like = examples.apply("like");
        if (like.isEmpty()) {
            throw options.refusal("requires [like] to be specified");
        }
        return new MoreLikeThisClause(
                fields,
                like,
                examples.apply("unlike"),
                TermChoice.read(options, options.integer("max_query_terms", 25, 1, QueryContext.MAX_CLAUSES), 2, 5),
                options.string("minimum_should_match", "30%"),
                (float) options.number("boost_terms", 0),
                options.flag("include", false),
                options.flag("fail_on_unsupported_field", true));
    }

    private TermCounts counts(Lookups lookups) {
        return lookups.counts(new TermProbe.Analysed(Example.passages(like, lookups)), "more_like_this");
    }

    @Override
    public Clause resolved(Lookups lookups) {
        var _ = counts(lookups);
        var _ = Example.passages(unlike, lookups);
        return this;
    }

    @Override
    public Query build(QueryContext context) {
        Mapping mapping = context.mapping();
        for (String name : fields) {
            MappedField field = mapping.field(name);
            if (strict && field != null && !field.hasTerms()) {
                throw Options.illegal("more_like_this only supports text/keyword fields: [%s]".formatted(name));
            }
        }
        Map<Term, Integer> frequencies = Passage.frequencies(Example.passages(like, context.lookups()), mapping);
        frequencies
                .keySet()
                .removeAll(Passage.frequencies(Example.passages(unlike, context.lookups()), mapping)
                        .keySet());
        SequencedMap<Term, Double> chosen = choice.best(frequencies, counts(context.lookups()));
        Query similar = MinimumShouldMatch.apply(
                QueryContext.anyOf(chosen.entrySet().stream()
                        .map(term -> QueryContext.boosted(
                                new TermQuery(term.getKey()),
                                termBoost == 0
                                        ? 1
                                        : (float) (termBoost
                                                * term.getValue()
                                                / chosen.lastEntry().getValue())))
                        .toList()),
                minimum);
        List<Object> ids = like.stream()
                .map(Example::address)
                .filter(address -> address != null && !include)
                .<Object>map(DocumentAddress::id)
                .toList();
        return ids.isEmpty()
                ? similar
                : new BooleanQuery.Builder()
                        .add(similar, BooleanClause.Occur.MUST)
                        .add(context.build(new TermsClause(MetaFields.KEY, ids)), BooleanClause.Occur.MUST_NOT)
                        .build();
    }
}
