package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.function.Function;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.jspecify.annotations.Nullable;

/** What the two query string syntaxes share: their options, and the queries for each thing that a user can type. */
final class TypedText {
    private static final int MAX_NESTING = 64;

    final String text;
    final BooleanClause.Occur operator;
    final WeightedFields defaults;

    private final QueryContext context;
    final MultiMatch multi;
    private final Match words;
    private final Match phrases;
    private final Fuzziness fuzziness;
    private final @Nullable String minimum;
    private final String quoteSuffix;
    private final boolean analyzesPrefixes;

    TypedText(Options options, MultiMatch multi, ZoneId zone, QueryContext context) {
        this.context = context;
        this.multi = multi;
        text = options.requiredString("query");
        checkNesting(text);
        operator = Match.operator(options, "default_operator");
        defaults =
                WeightedFields.of(options.strings(options.has("default_field") ? "default_field" : "fields"), context);
        fuzziness = Fuzziness.parse(options, "fuzzy_", "fuzzy_transpositions");
        minimum = options.string("minimum_should_match");
        quoteSuffix = options.string("quote_field_suffix", "");
        analyzesPrefixes = options.flag("analyze_wildcard", false);
        Analyzer analyzer = Match.analyzer(options, "analyzer", context);
        Analyzer quoted = Match.analyzer(options, "quote_analyzer", context);
        boolean lenient = options.flag("lenient", defaults.everything());
        boolean synonymPhrases = options.flag("auto_generate_synonyms_phrase_query", true);
        int slop = options.integer("phrase_slop", 0, 0, Integer.MAX_VALUE);
        words = new Match(
                multi.type().kind,
                operator,
                null,
                slop,
                fuzziness.maxExpansions(),
                null,
                analyzer,
                lenient,
                synonymPhrases,
                zone,
                context);
        phrases = new Match(
                Match.Kind.PHRASE,
                operator,
                null,
                slop,
                0,
                null,
                quoted == null ? analyzer : quoted,
                lenient,
                synonymPhrases,
                zone,
                context);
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
        return parsed == null ? MatchNoDocsQuery.INSTANCE : MinimumShouldMatch.apply(parsed, minimum);
    }

    @Nullable
    Query words(WeightedFields fields, String words) {
        return multi.on(fields, this.words, words);
    }

    /** A negative slop stands for the default. */
    @Nullable
    Query phrase(WeightedFields fields, String phrase, int slop, float tieBreaker) {
        Match match = slop < 0 ? phrases : phrases.withSlop(slop);
        return fields.best(
                tieBreaker,
                field -> match.on(
                        requireNonNullElse(context.mapping().field(field.name() + quoteSuffix), field), phrase));
    }

    @Nullable
    Query prefix(WeightedFields fields, String prefix) {
        return onTerms(fields, "prefix", field -> {
            if (!analyzesPrefixes || !field.isIndexed()) {
                return PatternQueries.prefix(field, normalized(field, prefix).bytes());
            }
            Query analysed = words.analysed(field, prefix, TermQuery::new);
            return analysed == null ? null : Match.withPrefixLast(analysed);
        });
    }

    /** Negative edits stand for the default. */
    @Nullable
    Query fuzzy(WeightedFields fields, String term, int edits) {
        return onTerms(
                fields,
                "fuzzy",
                field -> (edits < 0 ? fuzziness : fuzziness.withEdits(edits))
                        .of(field, normalized(field, term).bytes(), context));
    }

    @Nullable
    Query onTerms(WeightedFields fields, String type, Function<TermField, @Nullable Query> builder) {
        return onEach(fields, field -> builder.apply(PatternQueries.termField(field, type)));
    }

    @Nullable
    Query onEach(WeightedFields fields, Function<MappedField, @Nullable Query> builder) {
        return fields.best(multi.tieBreaker(), field -> words.leniently(() -> builder.apply(field)));
    }

    /** The text in lower case, or whatever else the field's analyser does letter by letter. */
    Term normalized(TermField field, String term) {
        return new Term(
                field.name(), words.analyzerFor(field).normalize(field.name(), PatternQueries.bounded(term, context)));
    }
}
