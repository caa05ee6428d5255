package io.cleave.engine.schema.analysis;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.ar.ArabicNormalizationFilter;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.classic.ClassicFilter;
import org.apache.lucene.analysis.core.DecimalDigitFilter;
import org.apache.lucene.analysis.core.FlattenGraphFilter;
import org.apache.lucene.analysis.core.UpperCaseFilter;
import org.apache.lucene.analysis.de.GermanNormalizationFilter;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.en.KStemFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.fa.PersianNormalizationFilter;
import org.apache.lucene.analysis.fr.FrenchAnalyzer;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.miscellaneous.KeywordRepeatFilter;
import org.apache.lucene.analysis.miscellaneous.LengthFilter;
import org.apache.lucene.analysis.miscellaneous.LimitTokenCountFilter;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.miscellaneous.ScandinavianFoldingFilter;
import org.apache.lucene.analysis.miscellaneous.SetKeywordMarkerFilter;
import org.apache.lucene.analysis.miscellaneous.TrimFilter;
import org.apache.lucene.analysis.miscellaneous.TruncateTokenFilter;
import org.apache.lucene.analysis.miscellaneous.WordDelimiterGraphFilter;
import org.apache.lucene.analysis.miscellaneous.WordDelimiterIterator;
import org.apache.lucene.analysis.ngram.EdgeNGramTokenFilter;
import org.apache.lucene.analysis.ngram.NGramTokenFilter;
import org.apache.lucene.analysis.reverse.ReverseStringFilter;
import org.apache.lucene.analysis.shingle.ShingleFilter;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.analysis.synonym.SynonymGraphFilter;
import org.apache.lucene.analysis.synonym.SynonymMap;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tr.ApostropheFilter;
import org.apache.lucene.analysis.util.ElisionFilter;
import org.jspecify.annotations.Nullable;

/** The token filters, by type. */
final class TokenFilters {
    private static final Map<String, UnaryOperator<TokenStream>> NORMALIZING = Map.of(
            "lowercase", LowerCaseFilter::new,
            "uppercase", UpperCaseFilter::new,
            "trim", TrimFilter::new,
            "decimal_digit", DecimalDigitFilter::new,
            "cjk_width", CJKWidthFilter::new,
            "arabic_normalization", ArabicNormalizationFilter::new,
            "german_normalization", GermanNormalizationFilter::new,
            "persian_normalization", PersianNormalizationFilter::new,
            "scandinavian_folding", ScandinavianFoldingFilter::new);

    private static final Map<String, UnaryOperator<TokenStream>> PLAIN = Map.of(
            "porter_stem", PorterStemFilter::new,
            "kstem", KStemFilter::new,
            "reverse", ReverseStringFilter::new,
            "apostrophe", ApostropheFilter::new,
            "classic", ClassicFilter::new,
            "cjk_bigram", CJKBigramFilter::new,
            "flatten_graph", FlattenGraphFilter::new,
            "keyword_repeat", KeywordRepeatFilter::new,
            "remove_duplicates", RemoveDuplicatesTokenFilter::new,
            "unique", UniqueFilter::new);

    private static final int MAX_SYNONYM_PAIRS = 4_000_000;

    private TokenFilters() {}

    /** Builds a filter to follow a chain, through which synonym rules pass too. */
    static Chain.Filter filter(String type, Options options, Chain before) {
        UnaryOperator<TokenStream> normalizing = normalizing(type, options);
        return normalizing == null
                ? new Chain.Filter(
                        other(type, options, before),
                        false,
                        type.startsWith("synonym") && options.flag("updateable", false))
                : new Chain.Filter(normalizing, true, false);
    }

    private static @Nullable UnaryOperator<TokenStream> normalizing(String type, Options options) {
        return switch (type) {
            case "asciifolding" -> options.flag("preserve_original", false) ? null : ASCIIFoldingFilter::new;
            case "elision" -> {
                CharArraySet articles = options.has("articles")
                        ? new CharArraySet(options.strings("articles"), options.flag("articles_case", false))
                        : FrenchAnalyzer.DEFAULT_ARTICLES;
                yield input -> new ElisionFilter(input, articles);
            }
            case "pattern_replace" -> {
                Pattern pattern = Tokenizers.pattern(options, options.requiredString("pattern"));
                String replacement = Tokenizers.replacement(options, pattern);
                boolean all = options.flag("all", true);
                yield input -> PatternParts.replaceInTokens(input, pattern, replacement, all);
            }
            default -> NORMALIZING.get(type);
        };
    }

    private static UnaryOperator<TokenStream> other(String type, Options options, Chain before) {
        return switch (type) {
            case "asciifolding" -> input -> new ASCIIFoldingFilter(input, true);
            case "stop" -> {
                CharArraySet words = Languages.stopWords(
                        options, EnglishAnalyzer.ENGLISH_STOP_WORDS_SET, options.flag("ignore_case", false));
                yield input -> new StopFilter(input, words);
            }
            case "stemmer" -> Languages.stemmer(options.string("language", options.string("name", "english")));
            case "snowball" -> Languages.snowball(options.string("language", "english"));
            case "keyword_marker" -> {
                CharArraySet words = new CharArraySet(options.strings("keywords"), options.flag("ignore_case", false));
                yield input -> new SetKeywordMarkerFilter(input, words);
            }
            case "length" -> {
                int min = options.integer("min", 0);
                int max = options.integer("max", Integer.MAX_VALUE);
                yield input -> new LengthFilter(input, min, max);
            }
            case "truncate" -> {
                int length = options.integer("length", 10);
                yield input -> TruncateTokenFilter.truncateAfterChars(input, length);
            }
            case "limit" -> {
                int count = options.integer("max_token_count", 1);
                yield input -> new LimitTokenCountFilter(input, count);
            }
            case "ngram", "edge_ngram" -> {
                int min = Tokenizers.gram(options, "min_gram", 1);
                int max = Tokenizers.gram(options, "max_gram", 2);
                boolean original = options.flag("preserve_original", false);
                yield type.equals("ngram")
                        ? input -> new NGramTokenFilter(input, min, max, original)
                        : input -> new EdgeNGramTokenFilter(input, min, max, original);
            }
            case "shingle" -> shingles(options);
            case "word_delimiter", "word_delimiter_graph" -> wordDelimiter(options);
            case "synonym", "synonym_graph" -> synonyms(options, before, type.equals("synonym"));
            default -> {
                UnaryOperator<TokenStream> plain = PLAIN.get(type);
                if (plain == null) {
                    throw Options.illegal("the filter [%s] is not defined or not supported".formatted(type));
                }
                yield plain;
            }
        };
    }

    private static UnaryOperator<TokenStream> shingles(Options options) {
        int min = options.integer("min_shingle_size", 2, 2, 8);
        int max = options.integer("max_shingle_size", 2, 2, 8);
        boolean unigrams = options.flag("output_unigrams", true);
        boolean unigramsIfNone = options.flag("output_unigrams_if_no_shingles", false);
        String separator = options.string("token_separator", " ");
        String filler = options.string("filler_token", "_");
        return input -> {
            ShingleFilter filter = new ShingleFilter(input, min, max);
            filter.setOutputUnigrams(unigrams);
            filter.setOutputUnigramsIfNoShingles(unigramsIfNone);
            filter.setTokenSeparator(separator);
            filter.setFillerToken(filler);
            return filter;
        };
    }

    private static UnaryOperator<TokenStream> wordDelimiter(Options options) {
        int flags = (options.flag("generate_word_parts", true) ? WordDelimiterGraphFilter.GENERATE_WORD_PARTS : 0)
                | (options.flag("generate_number_parts", true) ? WordDelimiterGraphFilter.GENERATE_NUMBER_PARTS : 0)
                | (options.flag("catenate_words", false) ? WordDelimiterGraphFilter.CATENATE_WORDS : 0)
                | (options.flag("catenate_numbers", false) ? WordDelimiterGraphFilter.CATENATE_NUMBERS : 0)
                | (options.flag("catenate_all", false) ? WordDelimiterGraphFilter.CATENATE_ALL : 0)
                | (options.flag("split_on_case_change", true) ? WordDelimiterGraphFilter.SPLIT_ON_CASE_CHANGE : 0)
                | (options.flag("split_on_numerics", true) ? WordDelimiterGraphFilter.SPLIT_ON_NUMERICS : 0)
                | (options.flag("preserve_original", false) ? WordDelimiterGraphFilter.PRESERVE_ORIGINAL : 0)
                | (options.flag("stem_english_possessive", true)
                        ? WordDelimiterGraphFilter.STEM_ENGLISH_POSSESSIVE
                        : 0);
        CharArraySet kept = new CharArraySet(options.strings("protected_words"), false);
        return input ->
                new WordDelimiterGraphFilter(input, true, WordDelimiterIterator.DEFAULT_WORD_DELIM_TABLE, flags, kept);
    }

    private static UnaryOperator<TokenStream> synonyms(Options options, Chain before, boolean flatten) {
        String rules = String.join("\n", options.strings("synonyms"));
        boolean expand = options.flag("expand", true);

        // A rule pairs each of its words with each other.
        long pairs = rules.lines()
                .mapToLong(rule -> Math.powExact(
                        rule.chars().filter(letter -> letter == ',').count() + 1,
                        expand || rule.contains("=>") ? 2 : 1))
                .sum();
        if (pairs > MAX_SYNONYM_PAIRS) {
            throw options.refusal("may pair at most %d synonyms".formatted(MAX_SYNONYM_PAIRS));
        }
        MemoryAccount.current().charge(32 * pairs);
        try (Analyzer analyzer = before.forSynonymRules()) {
            SolrSynonymParser parser = new SolrSynonymParser(true, expand, analyzer);
            parser.parse(new StringReader(rules));
            SynonymMap map = parser.build();
            if (map.fst == null) {
                return input -> input;
            }
            return flatten
                    ? input -> new FlattenGraphFilter(new SynonymGraphFilter(input, map, false))
                    : input -> new SynonymGraphFilter(input, map, false);
        } catch (IOException | java.text.ParseException failure) {
            throw options.refusal("has a bad rule: "
                    + requireNonNullElse(failure.getCause(), failure).getMessage());
        }
    }

    /** Keeps the first of each term. */
    private static final class UniqueFilter extends FilteringTokenFilter {
        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final Set<String> seen = new HashSet<>();

        UniqueFilter(TokenStream input) {
            super(input);
        }

        @Override
        protected boolean accept() {
            return seen.add(term.toString());
        }

        @Override
        public void reset() throws IOException {
            super.reset();
            seen.clear();
        }
    }
}
