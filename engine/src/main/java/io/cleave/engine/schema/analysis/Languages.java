package io.cleave.engine.schema.analysis;

import com.google.common.base.CaseFormat;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.ar.ArabicAnalyzer;
import org.apache.lucene.analysis.ar.ArabicStemFilter;
import org.apache.lucene.analysis.bg.BulgarianAnalyzer;
import org.apache.lucene.analysis.bg.BulgarianStemFilter;
import org.apache.lucene.analysis.bn.BengaliAnalyzer;
import org.apache.lucene.analysis.bn.BengaliStemFilter;
import org.apache.lucene.analysis.br.BrazilianAnalyzer;
import org.apache.lucene.analysis.br.BrazilianStemFilter;
import org.apache.lucene.analysis.ca.CatalanAnalyzer;
import org.apache.lucene.analysis.cjk.CJKAnalyzer;
import org.apache.lucene.analysis.ckb.SoraniAnalyzer;
import org.apache.lucene.analysis.ckb.SoraniStemFilter;
import org.apache.lucene.analysis.cz.CzechAnalyzer;
import org.apache.lucene.analysis.cz.CzechStemFilter;
import org.apache.lucene.analysis.da.DanishAnalyzer;
import org.apache.lucene.analysis.de.GermanAnalyzer;
import org.apache.lucene.analysis.de.GermanLightStemFilter;
import org.apache.lucene.analysis.de.GermanMinimalStemFilter;
import org.apache.lucene.analysis.el.GreekAnalyzer;
import org.apache.lucene.analysis.el.GreekLowerCaseFilter;
import org.apache.lucene.analysis.el.GreekStemFilter;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.en.EnglishMinimalStemFilter;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.en.KStemFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.es.SpanishAnalyzer;
import org.apache.lucene.analysis.es.SpanishLightStemFilter;
import org.apache.lucene.analysis.es.SpanishPluralStemFilter;
import org.apache.lucene.analysis.et.EstonianAnalyzer;
import org.apache.lucene.analysis.eu.BasqueAnalyzer;
import org.apache.lucene.analysis.fa.PersianAnalyzer;
import org.apache.lucene.analysis.fa.PersianStemFilter;
import org.apache.lucene.analysis.fi.FinnishAnalyzer;
import org.apache.lucene.analysis.fi.FinnishLightStemFilter;
import org.apache.lucene.analysis.fr.FrenchAnalyzer;
import org.apache.lucene.analysis.fr.FrenchLightStemFilter;
import org.apache.lucene.analysis.fr.FrenchMinimalStemFilter;
import org.apache.lucene.analysis.ga.IrishAnalyzer;
import org.apache.lucene.analysis.gl.GalicianAnalyzer;
import org.apache.lucene.analysis.gl.GalicianMinimalStemFilter;
import org.apache.lucene.analysis.gl.GalicianStemFilter;
import org.apache.lucene.analysis.hi.HindiAnalyzer;
import org.apache.lucene.analysis.hi.HindiStemFilter;
import org.apache.lucene.analysis.hu.HungarianAnalyzer;
import org.apache.lucene.analysis.hu.HungarianLightStemFilter;
import org.apache.lucene.analysis.hy.ArmenianAnalyzer;
import org.apache.lucene.analysis.id.IndonesianAnalyzer;
import org.apache.lucene.analysis.id.IndonesianStemFilter;
import org.apache.lucene.analysis.it.ItalianAnalyzer;
import org.apache.lucene.analysis.it.ItalianLightStemFilter;
import org.apache.lucene.analysis.ja.JapaneseAnalyzer;
import org.apache.lucene.analysis.lt.LithuanianAnalyzer;
import org.apache.lucene.analysis.lv.LatvianAnalyzer;
import org.apache.lucene.analysis.lv.LatvianStemFilter;
import org.apache.lucene.analysis.miscellaneous.SetKeywordMarkerFilter;
import org.apache.lucene.analysis.miscellaneous.StemmerOverrideFilter;
import org.apache.lucene.analysis.nl.DutchAnalyzer;
import org.apache.lucene.analysis.no.NorwegianAnalyzer;
import org.apache.lucene.analysis.no.NorwegianLightStemFilter;
import org.apache.lucene.analysis.no.NorwegianMinimalStemFilter;
import org.apache.lucene.analysis.pt.PortugueseAnalyzer;
import org.apache.lucene.analysis.pt.PortugueseLightStemFilter;
import org.apache.lucene.analysis.pt.PortugueseMinimalStemFilter;
import org.apache.lucene.analysis.pt.PortugueseStemFilter;
import org.apache.lucene.analysis.ro.RomanianAnalyzer;
import org.apache.lucene.analysis.ru.RussianAnalyzer;
import org.apache.lucene.analysis.ru.RussianLightStemFilter;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.sr.SerbianAnalyzer;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.sv.SwedishAnalyzer;
import org.apache.lucene.analysis.sv.SwedishLightStemFilter;
import org.apache.lucene.analysis.th.ThaiAnalyzer;
import org.apache.lucene.analysis.tr.TurkishAnalyzer;
import org.jspecify.annotations.Nullable;

/** Lucene's language analysers, with their stop words and stemmers. */
final class Languages {
    /** Its usual stop words, and its analyser for any stop words and words that are not to be stemmed. */
    record Language(Supplier<CharArraySet> stopWords, BiFunction<CharArraySet, CharArraySet, Analyzer> analyzer) {}

    private static final Map<String, Language> ALL = Map.ofEntries(
            language("arabic", ArabicAnalyzer::getDefaultStopSet, ArabicAnalyzer::new),
            language("armenian", ArmenianAnalyzer::getDefaultStopSet, ArmenianAnalyzer::new),
            language("basque", BasqueAnalyzer::getDefaultStopSet, BasqueAnalyzer::new),
            language("bengali", BengaliAnalyzer::getDefaultStopSet, BengaliAnalyzer::new),
            language("brazilian", BrazilianAnalyzer::getDefaultStopSet, BrazilianAnalyzer::new),
            language("bulgarian", BulgarianAnalyzer::getDefaultStopSet, BulgarianAnalyzer::new),
            language("catalan", CatalanAnalyzer::getDefaultStopSet, CatalanAnalyzer::new),
            language("czech", CzechAnalyzer::getDefaultStopSet, CzechAnalyzer::new),
            language("danish", DanishAnalyzer::getDefaultStopSet, DanishAnalyzer::new),
            language("dutch", DutchAnalyzer::getDefaultStopSet, DutchAnalyzer::new),
            language("english", EnglishAnalyzer::getDefaultStopSet, EnglishAnalyzer::new),
            language("estonian", EstonianAnalyzer::getDefaultStopSet, EstonianAnalyzer::new),
            language("finnish", FinnishAnalyzer::getDefaultStopSet, FinnishAnalyzer::new),
            language("french", FrenchAnalyzer::getDefaultStopSet, FrenchAnalyzer::new),
            language("galician", GalicianAnalyzer::getDefaultStopSet, GalicianAnalyzer::new),
            language("german", GermanAnalyzer::getDefaultStopSet, GermanAnalyzer::new),
            language("greek", GreekAnalyzer::getDefaultStopSet, Languages::greek),
            language("hindi", HindiAnalyzer::getDefaultStopSet, HindiAnalyzer::new),
            language("hungarian", HungarianAnalyzer::getDefaultStopSet, HungarianAnalyzer::new),
            language("indonesian", IndonesianAnalyzer::getDefaultStopSet, IndonesianAnalyzer::new),
            language("irish", IrishAnalyzer::getDefaultStopSet, IrishAnalyzer::new),
            language("italian", ItalianAnalyzer::getDefaultStopSet, ItalianAnalyzer::new),
            language("latvian", LatvianAnalyzer::getDefaultStopSet, LatvianAnalyzer::new),
            language("lithuanian", LithuanianAnalyzer::getDefaultStopSet, LithuanianAnalyzer::new),
            language("norwegian", NorwegianAnalyzer::getDefaultStopSet, NorwegianAnalyzer::new),
            language("persian", PersianAnalyzer::getDefaultStopSet, PersianAnalyzer::new),
            language("portuguese", PortugueseAnalyzer::getDefaultStopSet, PortugueseAnalyzer::new),
            language("romanian", RomanianAnalyzer::getDefaultStopSet, RomanianAnalyzer::new),
            language("russian", RussianAnalyzer::getDefaultStopSet, RussianAnalyzer::new),
            language("serbian", SerbianAnalyzer::getDefaultStopSet, SerbianAnalyzer::new),
            language("sorani", SoraniAnalyzer::getDefaultStopSet, SoraniAnalyzer::new),
            language("spanish", SpanishAnalyzer::getDefaultStopSet, SpanishAnalyzer::new),
            language("swedish", SwedishAnalyzer::getDefaultStopSet, SwedishAnalyzer::new),
            language("thai", ThaiAnalyzer::getDefaultStopSet, (stopWords, _) -> new ThaiAnalyzer(stopWords)),
            language("turkish", TurkishAnalyzer::getDefaultStopSet, TurkishAnalyzer::new),
            language("cjk", CJKAnalyzer::getDefaultStopSet, (stopWords, _) -> new CJKAnalyzer(stopWords)));

    /** Lucene's flag for that form of Norwegian. */
    private static final int NYNORSK = 2;

    private Languages() {}

    private static Map.Entry<String, Language> language(
            String name, Supplier<CharArraySet> stopWords, BiFunction<CharArraySet, CharArraySet, Analyzer> analyzer) {
        return Map.entry(name, new Language(stopWords, analyzer));
    }

    /** Lucene's own takes no words to leave unstemmed. */
    private static Analyzer greek(CharArraySet stopWords, CharArraySet unstemmed) {
        return unstemmed.isEmpty()
                ? new GreekAnalyzer(stopWords)
                : new Analyzer() {
                    @Override
                    protected TokenStreamComponents createComponents(String field) {
                        Tokenizer words = new StandardTokenizer();
                        return new TokenStreamComponents(
                                words,
                                new GreekStemFilter(new SetKeywordMarkerFilter(
                                        new StopFilter(normalize(field, words), stopWords), unstemmed)));
                    }

                    @Override
                    protected TokenStream normalize(String field, TokenStream input) {
                        return new GreekLowerCaseFilter(input);
                    }
                };
    }

    static @Nullable Language named(String name) {
        return ALL.get(name);
    }

    /** Reads {@code stopwords}: words, and names of lists such as {@code _english_}. */
    static CharArraySet stopWords(Options options, CharArraySet fallback, boolean ignoreCase) {
        if (!options.has("stopwords")) {
            return new CharArraySet(fallback, ignoreCase);
        }
        CharArraySet words = new CharArraySet(16, ignoreCase);
        for (String word : options.strings("stopwords")) {
            Language language = word.matches("_\\w+_") ? named(word.substring(1, word.length() - 1)) : null;
            if (language != null) {
                words.addAll(language.stopWords.get());
            } else if (word.equals("_japanese_")) {
                words.addAll(JapaneseAnalyzer.getDefaultStopSet());
            } else if (!word.equals("_none_")) {
                words.add(word);
            }
        }
        return words;
    }

    static UnaryOperator<TokenStream> stemmer(String language) {
        return switch (language.toLowerCase(Locale.ROOT)) {
            case "english", "porter" -> PorterStemFilter::new;
            case "light_english", "kstem" -> KStemFilter::new;
            case "minimal_english" -> EnglishMinimalStemFilter::new;
            case "possessive_english" -> EnglishPossessiveFilter::new;
            case "porter2" -> snowball("english");
            case "light_french" -> FrenchLightStemFilter::new;
            case "minimal_french" -> FrenchMinimalStemFilter::new;
            case "light_german" -> GermanLightStemFilter::new;
            case "minimal_german" -> GermanMinimalStemFilter::new;
            case "light_italian" -> ItalianLightStemFilter::new;
            case "light_portuguese" -> PortugueseLightStemFilter::new;
            case "light_russian" -> RussianLightStemFilter::new;
            case "light_spanish" -> SpanishLightStemFilter::new;
            case "arabic" -> ArabicStemFilter::new;
            case "brazilian" -> BrazilianStemFilter::new;
            case "czech" -> CzechStemFilter::new;
            case "greek" -> GreekStemFilter::new;
            case "hindi" -> HindiStemFilter::new;
            case "indonesian" -> IndonesianStemFilter::new;
            case "bengali" -> BengaliStemFilter::new;
            case "bulgarian" -> BulgarianStemFilter::new;
            case "galician" -> GalicianStemFilter::new;
            case "minimal_galician" -> GalicianMinimalStemFilter::new;
            case "latvian" -> LatvianStemFilter::new;
            case "light_finnish" -> FinnishLightStemFilter::new;
            case "light_hungarian" -> HungarianLightStemFilter::new;
            case "light_norwegian" -> NorwegianLightStemFilter::new;
            case "minimal_norwegian" -> NorwegianMinimalStemFilter::new;
            case "persian" -> PersianStemFilter::new;
            case "minimal_portuguese" -> PortugueseMinimalStemFilter::new;
            case "portuguese_rslp" -> PortugueseStemFilter::new;
            case "spanish_plural" -> SpanishPluralStemFilter::new;
            case "sorani" -> SoraniStemFilter::new;
            case "light_swedish" -> SwedishLightStemFilter::new;
            case "light_nynorsk" -> input -> new NorwegianLightStemFilter(input, NYNORSK);
            case "minimal_nynorsk" -> input -> new NorwegianMinimalStemFilter(input, NYNORSK);
            case "german2" -> snowball("german");
            default -> snowball(language);
        };
    }

    static UnaryOperator<TokenStream> snowball(String language) {
        String name = CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, language.toLowerCase(Locale.ROOT));
        return input -> new SnowballFilter(input, name);
    }

    /** Rules such as {@code running, runs => run}, whose words no later stemmer changes. */
    static UnaryOperator<TokenStream> overrides(List<String> rules) {
        StemmerOverrideFilter.Builder builder = new StemmerOverrideFilter.Builder();
        for (String rule : rules) {
            String[] sides = rule.split("=>", -1);
            if (sides.length != 2 || sides[0].isBlank() || sides[1].isBlank()) {
                throw new IllegalArgumentException("[%s] is not a rule such as [mice => mouse]".formatted(rule));
            }
            Stream.of(sides[0].split(",", -1)).forEach(word -> builder.add(word.strip(), sides[1].strip()));
        }
        try {
            StemmerOverrideFilter.StemmerOverrideMap stems = builder.build();
            return input -> new StemmerOverrideFilter(input, stems);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
