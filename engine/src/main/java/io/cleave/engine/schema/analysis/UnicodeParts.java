package io.cleave.engine.schema.analysis;

import com.ibm.icu.text.FilteredNormalizer2;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.Transliterator;
import com.ibm.icu.text.UnicodeSet;
import io.cleave.engine.support.json.Options;
import java.io.Reader;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.icu.ICUFoldingFilter;
import org.apache.lucene.analysis.icu.ICUNormalizer2CharFilter;
import org.apache.lucene.analysis.icu.ICUNormalizer2Filter;
import org.apache.lucene.analysis.icu.ICUTransformFilter;
import org.apache.lucene.analysis.icu.segmentation.ICUTokenizer;

/** The parts of an analyser that come from ICU. */
final class UnicodeParts {
    private UnicodeParts() {}

    static Supplier<Tokenizer> tokenizer() {
        return ICUTokenizer::new;
    }

    static UnaryOperator<Reader> charFilter(Options options) {
        Normalizer2 normalizer = limited(normalizer(options), options);
        return input -> new ICUNormalizer2CharFilter(input, normalizer);
    }

    static UnaryOperator<TokenStream> filter(String type, Options options) {
        if (type.equals("icu_transform")) {
            String id = options.string("id", "Null");
            int direction = options.oneOf("dir", "forward", "reverse").equals("forward")
                    ? Transliterator.FORWARD
                    : Transliterator.REVERSE;
            // Steps that spell characters out would multiply a text's length, each by the one before.
            if (id.length() > 1000 || id.split(";", -1).length > 8 || id.matches("(?is).*(name|hex).*")) {
                throw options.refusal("may have an [id] of at most 1000 characters and 8 steps, without Name or Hex");
            }
            // The filter changes the transliterator that it is given.
            return input -> new ICUTransformFilter(input, Transliterator.getInstance(id, direction));
        }
        Normalizer2 normalizer =
                limited(type.equals("icu_folding") ? ICUFoldingFilter.NORMALIZER : normalizer(options), options);
        return input -> new ICUNormalizer2Filter(input, normalizer);
    }

    /** The parts of {@code icu_analyzer}. */
    static Map<String, Object> analyzer(Options options) {
        return Map.of(
                "char_filter",
                Map.of(
                        "type",
                        "icu_normalizer",
                        "name",
                        options.string("method", "nfkc_cf"),
                        "mode",
                        options.string("mode", "compose")),
                "tokenizer",
                "icu_tokenizer",
                "filter",
                "icu_folding");
    }

    private static Normalizer2 normalizer(Options options) {
        return Normalizer2.getInstance(
                null,
                options.oneOf("name", "nfkc_cf", "nfc", "nfkc"),
                options.oneOf("mode", "compose", "decompose").equals("compose")
                        ? Normalizer2.Mode.COMPOSE
                        : Normalizer2.Mode.DECOMPOSE);
    }

    private static Normalizer2 limited(Normalizer2 normalizer, Options options) {
        String set = options.string("unicode_set_filter");
        return set == null ? normalizer : new FilteredNormalizer2(normalizer, new UnicodeSet(set).freeze());
    }
}
