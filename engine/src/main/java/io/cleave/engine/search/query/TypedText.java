package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.jspecify.annotations.Nullable;

/** What the two query string syntaxes share: their options, and the queries for each thing that a user can type. */
final class TypedText {
    private static final int MAX_NESTING = 64;

    final Given given;
    final WeightedFields defaults;

    private final QueryContext context;
    private final Match words;
    private final Match phrases;
    /** The text and its options. */
    record Given(
            String text,
            List<String> fields,
            MultiMatch multi,
            Match words,
            Match phrases,
            Fuzziness fuzziness,
            @Nullable String minimum,
            String quoteSuffix,
            boolean analyzesPrefixes) {
        static Given read(Options options, UnaryOperator<String> escaping, MultiMatch multi, ZoneId zone) {
            String text = escaping.apply(options.requiredString("query"));
            checkNesting(text);
            BooleanClause.Occur operator = Match.operator(options, "default_operator");
            Fuzziness fuzziness = Fuzziness.parse(options, "fuzzy_", "fuzzy_transpositions");
            String analyzer = options.string("analyzer");
            String quoted = options.string("quote_analyzer");
            Boolean lenient = Match.lenient(options);
            boolean synonymPhrases = options.flag("auto_generate_synonyms_phrase_query", true);
            int slop = options.integer("phrase_slop", 0, 0, Integer.MAX_VALUE);
            return new Given(
                    text,
                    options.strings(options.has("default_field") ? "default_field" : "fields"),
                    multi,
                    new Match(
                            multi.type().kind,
                            operator,
                            null,
                            slop,
                            fuzziness.maxExpansions(),
                            null,
                            analyzer,
                            lenient,
                            synonymPhrases,
                            zone),
                    new Match(
                            Match.Kind.PHRASE,
                            operator,
                            null,
                            slop,
                            0,
                            null,
                            quoted == null ? analyzer : quoted,
                            lenient,
                            synonymPhrases,
                            zone),
                    fuzziness,
                    options.string("minimum_should_match"),
                    options.string("quote_field_suffix", ""),
                    options.flag("analyze_wildcard", false));
        }

        BooleanClause.Occur operator() {
            return words.operator();
        }
    }

    TypedText(Given given, boolean lenientByDefault, QueryContext context) {
        this.given = given;
        this.context = context;
        defaults = WeightedFields.of(given.fields, context);
        words = given.words.lenientUnlessSaid(lenientByDefault || defaults.everything());
        phrases = given.phrases.lenientUnlessSaid(lenientByDefault || defaults.everything());
    }

    /** Both of Lucene's parsers recurse without a bound. */
    private static void checkNesting(String text) {
        int depth = 0;
        for (int i = 0; i < text.length(); i++) {
            switch (text.charAt(i)) {
                case '\\' -> i++;
                case '(' -> depth++;
                case ')' -> depth = Math.max(0, depth - 1);
                default -> {}
            }
            checkDepth(depth);
        }
    }

    static void checkDepth(int depth) {
        if (depth > MAX_NESTING) {
            throw Options.illegal("a query string may nest at most %d deep".formatted(MAX_NESTING));
        }
    }

    Query finish(@Nullable Query parsed) {
        return parsed == null ? MatchNoDocsQuery.INSTANCE : MinimumShouldMatch.apply(parsed, given.minimum);
    }

    @Nullable
    Query words(WeightedFields fields, String words) {
        return given.multi.on(fields, this.words, words, context);
    }

    /** A negative slop stands for the default. */
    @Nullable
    Query phrase(WeightedFields fields, String phrase, int slop, float tieBreaker) {
        Match match = slop < 0 ? phrases : phrases.withSlop(slop);
        return fields.best(
                tieBreaker,
                field -> match.on(
                        requireNonNullElse(context.mapping().field(field.name() + given.quoteSuffix), field),
                        phrase,
                        context));
    }

    @Nullable
    Query prefix(WeightedFields fields, String prefix) {
        return onTerms(fields, "prefix", field -> {
            if (!given.analyzesPrefixes || !field.hasPlainTerms()) {
                return TermPatterns.prefix(field, normalized(field, prefix).bytes());
            }
            Query analysed = words.analysed(field, prefix, TermQuery::new, context);
            return analysed == null ? null : Match.withPrefixLast(analysed);
        });
    }

    /** Negative edits stand for the default. */
    @Nullable
    Query fuzzy(WeightedFields fields, String term, int edits) {
        return onTerms(
                fields,
                "fuzzy",
                field -> (edits < 0 ? given.fuzziness : given.fuzziness.withEdits(edits))
                        .of(field, normalized(field, term).bytes(), context));
    }

    @Nullable
    Query onTerms(WeightedFields fields, String type, Function<TermField, @Nullable Query> builder) {
        return onEach(fields, field -> builder.apply(TermPatterns.termField(field, type)));
    }

    @Nullable
    Query onEach(WeightedFields fields, Function<MappedField, @Nullable Query> builder) {
        return fields.best(given.multi.tieBreaker(), field -> words.leniently(() -> builder.apply(field)));
    }

    /** The text in lower case, or whatever else the field's analyser does letter by letter. */
    Term normalized(TermField field, String term) {
        return new Term(
                field.name(),
                words.analyzerFor(field, context).normalize(field.name(), TermPatterns.bounded(term, context)));
    }
}
