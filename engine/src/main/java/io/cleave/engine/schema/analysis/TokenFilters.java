package io.cleave.engine.schema.analysis;

import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.text.Regexes;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.ar.ArabicNormalizationFilter;
import org.apache.lucene.analysis.bn.BengaliNormalizationFilter;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.ckb.SoraniNormalizationFilter;
import org.apache.lucene.analysis.classic.ClassicFilter;
import org.apache.lucene.analysis.commongrams.CommonGramsFilter;
import org.apache.lucene.analysis.commongrams.CommonGramsQueryFilter;
import org.apache.lucene.analysis.core.DecimalDigitFilter;
import org.apache.lucene.analysis.core.FlattenGraphFilter;
import org.apache.lucene.analysis.core.TypeTokenFilter;
import org.apache.lucene.analysis.core.UpperCaseFilter;
import org.apache.lucene.analysis.de.GermanNormalizationFilter;
import org.apache.lucene.analysis.el.GreekLowerCaseFilter;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.en.KStemFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.fa.PersianNormalizationFilter;
import org.apache.lucene.analysis.fr.FrenchAnalyzer;
import org.apache.lucene.analysis.ga.IrishLowerCaseFilter;
import org.apache.lucene.analysis.hi.HindiNormalizationFilter;
import org.apache.lucene.analysis.in.IndicNormalizationFilter;
import org.apache.lucene.analysis.minhash.MinHashFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.miscellaneous.FingerprintFilter;
import org.apache.lucene.analysis.miscellaneous.KeepWordFilter;
import org.apache.lucene.analysis.miscellaneous.KeywordRepeatFilter;
import org.apache.lucene.analysis.miscellaneous.LengthFilter;
import org.apache.lucene.analysis.miscellaneous.LimitTokenCountFilter;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.miscellaneous.ScandinavianFoldingFilter;
import org.apache.lucene.analysis.miscellaneous.ScandinavianNormalizationFilter;
import org.apache.lucene.analysis.miscellaneous.SetKeywordMarkerFilter;
import org.apache.lucene.analysis.miscellaneous.TrimFilter;
import org.apache.lucene.analysis.miscellaneous.TruncateTokenFilter;
import org.apache.lucene.analysis.ngram.EdgeNGramTokenFilter;
import org.apache.lucene.analysis.ngram.NGramTokenFilter;
import org.apache.lucene.analysis.reverse.ReverseStringFilter;
import org.apache.lucene.analysis.shingle.ShingleFilter;
import org.apache.lucene.analysis.sr.SerbianNormalizationFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tr.ApostropheFilter;
import org.apache.lucene.analysis.tr.TurkishLowerCaseFilter;
import org.apache.lucene.analysis.util.ElisionFilter;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.search.suggest.analyzing.SuggestStopFilter;
import org.jspecify.annotations.Nullable;

/** The token filters, by type. */
final class TokenFilters {
    private static final int LONGEST_ORDINARY_JOINT = 16;

    private TokenFilters() {}

    static Chain.Filter filter(String type, Options options) {
        if (type.equals("shingle")) {
            return shingles(options);
        }
        boolean hasPattern = options.has("keywords_pattern");
        UnaryOperator<TokenStream> normalizing = normalizing(type, options);
        return new Chain.Filter(
                normalizing == null ? other(type, options) : normalizing,
                normalizing != null,
                false,
                hasPattern,
                false);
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
            case "lowercase" ->
                !options.has("language")
                        ? LowerCaseFilter::new
                        : switch (options.oneOf("language", "greek", "irish", "turkish")) {
                            case "greek" -> GreekLowerCaseFilter::new;
                            case "irish" -> IrishLowerCaseFilter::new;
                            default -> TurkishLowerCaseFilter::new;
                        };
            case "uppercase" -> UpperCaseFilter::new;
            case "trim" -> TrimFilter::new;
            case "decimal_digit" -> DecimalDigitFilter::new;
            case "cjk_width" -> CJKWidthFilter::new;
            case "arabic_normalization" -> ArabicNormalizationFilter::new;
            case "bengali_normalization" -> BengaliNormalizationFilter::new;
            case "german_normalization" -> GermanNormalizationFilter::new;
            case "hindi_normalization" -> HindiNormalizationFilter::new;
            case "indic_normalization" -> IndicNormalizationFilter::new;
            case "persian_normalization" -> PersianNormalizationFilter::new;
            case "scandinavian_folding" -> ScandinavianFoldingFilter::new;
            case "scandinavian_normalization" -> ScandinavianNormalizationFilter::new;
            case "serbian_normalization" -> SerbianNormalizationFilter::new;
            case "sorani_normalization" -> SoraniNormalizationFilter::new;
            case "icu_normalizer", "icu_folding", "icu_transform" -> UnicodeParts.filter(type, options);
            default -> null;
        };
    }

    private static UnaryOperator<TokenStream> other(String type, Options options) {
        return switch (type) {
            case "asciifolding" -> input -> new ASCIIFoldingFilter(input, true);
            case "stop" -> stop(options, EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
            case "stemmer" -> Languages.stemmer(options.string("language", options.string("name", "english")));
            case "snowball" -> Languages.snowball(options.string("language", "english"));
            case "keyword_marker" -> {
                if (options.has("keywords_pattern")) {
                    Pattern pattern = Regexes.compile(options.requiredString("keywords_pattern"));
                    yield input -> PatternParts.markKeywords(input, pattern);
                }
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
                boolean consumesAll = options.flag("consume_all_tokens", false);
                yield input -> new LimitTokenCountFilter(input, count, consumesAll);
            }
            case "ngram", "edge_ngram" -> {
                int min = Tokenizers.gram(options, "min_gram", 1);
                int max = Tokenizers.gram(options, "max_gram", 2);
                boolean original = options.flag("preserve_original", false);
                if (type.equals("edge_ngram")
                        && options.oneOf("side", "front", "back").equals("back")) {
                    yield input -> new ReverseStringFilter(
                            new EdgeNGramTokenFilter(new ReverseStringFilter(input), min, max, original));
                }
                yield type.equals("ngram")
                        ? input -> new NGramTokenFilter(input, min, max, original)
                        : input -> new EdgeNGramTokenFilter(input, min, max, original);
            }
            case "word_delimiter", "word_delimiter_graph" -> WordParts.delimiter(options);
            case "dictionary_decompounder" -> WordParts.decompounder(options);
            case "delimited_payload" -> WordParts.payloads(options);
            case "cjk_bigram" -> bigrams(options);
            case "common_grams" -> {
                CharArraySet words =
                        new CharArraySet(required(options, "common_words"), options.flag("ignore_case", false));
                yield options.flag("query_mode", false)
                        ? input -> new CommonGramsQueryFilter(new CommonGramsFilter(input, words))
                        : input -> new CommonGramsFilter(input, words);
            }
            case "keep" -> {
                CharArraySet words =
                        new CharArraySet(required(options, "keep_words"), options.flag("keep_words_case", false));
                yield input -> new KeepWordFilter(input, words);
            }
            case "keep_types" -> {
                Set<String> types = Set.copyOf(required(options, "types"));
                boolean includes = options.oneOf("mode", "include", "exclude").equals("include");
                yield input -> new TypeTokenFilter(input, types, includes);
            }
            case "fingerprint" -> {
                int size = options.integer("max_output_size", 255, 1, IndexWriter.MAX_TERM_LENGTH / 3);
                char separator = Tokenizers.character(options, "separator", " ");
                yield input -> new FingerprintFilter(input, size, separator);
            }
            case "min_hash" -> minHash(options);
            case "pattern_capture" -> {
                Pattern[] patterns = required(options, "patterns").stream()
                        .map(Regexes::compile)
                        .toArray(Pattern[]::new);
                boolean original = options.flag("preserve_original", true);
                yield input -> PatternParts.capture(input, original, patterns);
            }
            case "predicate_token_filter" -> {
                Script script = TokenScript.parse(options);
                yield input -> TokenScript.keeping(script, input);
            }
            case "stemmer_override" -> Languages.overrides(required(options, "rules"));
            case "unique" ->
                options.flag("only_on_same_position", false) ? RemoveDuplicatesTokenFilter::new : UniqueFilter::new;
            case "arabic_stem",
                    "brazilian_stem",
                    "czech_stem",
                    "dutch_stem",
                    "french_stem",
                    "german_stem",
                    "persian_stem",
                    "russian_stem" -> Languages.stemmer(type.substring(0, type.indexOf('_')));
            case "phonetic" -> Phonetics.filter(options);
            case "porter_stem" -> PorterStemFilter::new;
            case "kstem" -> KStemFilter::new;
            case "reverse" -> ReverseStringFilter::new;
            case "apostrophe" -> ApostropheFilter::new;
            case "classic" -> ClassicFilter::new;
            case "flatten_graph" -> FlattenGraphFilter::new;
            case "keyword_repeat" -> KeywordRepeatFilter::new;
            case "remove_duplicates" -> RemoveDuplicatesTokenFilter::new;
            default -> AsianLanguages.filter(type, options);
        };
    }

    private static Chain.Filter shingles(Options options) {
        int min = options.integer("min_shingle_size", 2, 2, 8);
        int max = options.integer("max_shingle_size", 2, 2, 8);
        boolean unigrams = options.flag("output_unigrams", true);
        boolean unigramsIfNone = options.flag("output_unigrams_if_no_shingles", false);
        String separator = options.string("token_separator", " ");
        String filler = options.string("filler_token", "_");
        int joint = separator.length() + filler.length();
        UnaryOperator<TokenStream> wrap = input -> {
            // Shingles of shingles double in length with each filter.
            ShingleFilter filter =
                    new ShingleFilter(new BoundedTokens(input, IndexWriter.MAX_TERM_LENGTH - joint), min, max);
            filter.setOutputUnigrams(unigrams);
            filter.setOutputUnigramsIfNoShingles(unigramsIfNone);
            filter.setTokenSeparator(separator);
            filter.setFillerToken(filler);
            return filter;
        };
        return new Chain.Filter(wrap, false, false, false, joint > LONGEST_ORDINARY_JOINT);
    }

    static UnaryOperator<TokenStream> stop(Options options, CharArraySet usual) {
        CharArraySet words = Languages.stopWords(options, usual, options.flag("ignore_case", false));
        return options.flag("remove_trailing", true)
                ? input -> new StopFilter(input, words)
                : input -> new SuggestStopFilter(input, words);
    }

    static List<String> required(Options options, String key) {
        if (!options.has(key)) {
            throw options.refusal("requires [%s], in the settings and not in a file".formatted(key));
        }
        return options.strings(key);
    }

    private static UnaryOperator<TokenStream> bigrams(Options options) {
        Map<String, Integer> scripts = new HashMap<>(Map.of(
                "han",
                CJKBigramFilter.HAN,
                "hiragana",
                CJKBigramFilter.HIRAGANA,
                "katakana",
                CJKBigramFilter.KATAKANA,
                "hangul",
                CJKBigramFilter.HANGUL));
        List<String> ignored = options.strings("ignored_scripts");
        if (!scripts.keySet().containsAll(ignored)) {
            throw options.refusal("needs [ignored_scripts] among " + new TreeSet<>(scripts.keySet()));
        }
        ignored.forEach(scripts::remove);
        int flags = scripts.values().stream().mapToInt(Integer::intValue).sum();
        boolean unigrams = options.flag("output_unigrams", false);
        return input -> new CJKBigramFilter(input, flags, unigrams);
    }

    private static UnaryOperator<TokenStream> minHash(Options options) {
        int hashes = options.integer("hash_count", 1, 1, 64);
        int buckets = options.integer("bucket_count", 512, 1, 65_536 / hashes);
        int kept = options.integer("hash_set_size", 1, 1, 65_536 / hashes / buckets);
        boolean rotates = options.flag("with_rotation", buckets > 1);
        return input -> {
            // It makes a tree set for each bucket of each hash.
            MemoryAccount.current().charge((80L + 72L * kept) * hashes * buckets);
            return new MinHashFilter(input, hashes, buckets, kept, rotates);
        };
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
