package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.core.SimpleAnalyzer;
import org.apache.lucene.analysis.core.StopAnalyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;

/** The analysers, by type. */
final class Analyzers {
    private Analyzers() {}

    static Analyzer create(String type, Options options, Analysis analysis) {
        return switch (type) {
            case "custom" -> analysis.chain(options, "standard");
            case "standard" -> {
                StandardAnalyzer standard =
                        new StandardAnalyzer(Languages.stopWords(options, CharArraySet.EMPTY_SET, false));
                standard.setMaxTokenLength(Tokenizers.maxTokenLength(options));
                yield standard;
            }
            case "simple" -> new SimpleAnalyzer();
            case "whitespace" -> new WhitespaceAnalyzer();
            case "keyword" -> new KeywordAnalyzer();
            case "stop" ->
                new StopAnalyzer(Languages.stopWords(options, EnglishAnalyzer.ENGLISH_STOP_WORDS_SET, false));
            case "pattern" -> {
                Map<String, Object> tokenizer = Map.of(
                        "type",
                        type,
                        "pattern",
                        options.string("pattern", "\\W+"),
                        "flags",
                        options.string("flags", ""));
                Map<String, Object> stop = Map.of("type", "stop", "stopwords", options.strings("stopwords"));
                List<Object> filters = options.flag("lowercase", true) ? List.of("lowercase", stop) : List.of(stop);
                yield analysis.chain(Options.of(type, Map.of("tokenizer", tokenizer, "filter", filters)), type);
            }
            case "fingerprint" ->
                analysis.chain(
                        Options.of(
                                type,
                                Map.of(
                                        "filter",
                                        List.of(
                                                "lowercase",
                                                "asciifolding",
                                                Map.of("type", "stop", "stopwords", options.strings("stopwords")),
                                                Map.of(
                                                        "type",
                                                        type,
                                                        "separator",
                                                        options.string("separator", " "),
                                                        "max_output_size",
                                                        options.integer("max_output_size", 255))))),
                        "standard");
            case "snowball" -> {
                String language = options.string("language", options.string("name", "english"))
                        .toLowerCase(Locale.ROOT);
                List<Object> filters = new ArrayList<>(List.of(
                        "lowercase",
                        Map.of(
                                "type",
                                "stop",
                                "stopwords",
                                options.has("stopwords")
                                        ? options.strings("stopwords")
                                        : List.of("_" + language + "_")),
                        Map.of("type", type, "language", language)));
                if (language.equals("english")) {
                    filters.addFirst(Map.of("type", "stemmer", "language", "possessive_english"));
                }
                yield analysis.chain(Options.of(type, Map.of("filter", filters)), "standard");
            }
            case "icu_analyzer" -> analysis.chain(Options.of(type, UnicodeParts.analyzer(options)), "standard");
            default -> {
                Languages.Language language = Languages.named(type);
                yield language == null
                        ? AsianLanguages.analyzer(type, options)
                        : language.analyzer()
                                .apply(
                                        Languages.stopWords(
                                                options, language.stopWords().get(), false),
                                        new CharArraySet(options.strings("stem_exclusion"), false));
            }
        };
    }
}
