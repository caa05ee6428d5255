package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.ExtendedAnalyzer;
import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.ngram.EdgeNGramTokenFilter;
import org.apache.lucene.analysis.shingle.FixedShingleFilter;
import org.apache.lucene.analysis.shingle.ShingleFilter;

/** Text with multi-fields of its runs of two and more words, and of their beginnings, so that words in order score higher. */
final class AsYouTypeField extends TextField {
    private static final int LONGEST_PREFIX = 20;

    private final List<MappedField> implied = new ArrayList<>();

    static AsYouTypeField of(FieldSpec spec) {
        Map<String, Object> shared = spec.options()
                .split(
                        "analyzer",
                        "search_analyzer",
                        "search_quote_analyzer",
                        "index",
                        "index_options",
                        "norms",
                        "similarity")
                .entries();
        Function<String, FieldSpec> named = suffix -> new FieldSpec(
                spec.name() + suffix, spec.type(), Options.of(spec.name(), shared), spec.analysis(), spec.settings());
        Map<String, Object> own = new HashMap<>(shared);
        own.putAll(
                spec.options().split("store", "copy_to", "meta", "term_vector").entries());
        AsYouTypeField field = new AsYouTypeField(new FieldSpec(
                spec.name(), spec.type(), Options.of(spec.name(), own), spec.analysis(), spec.settings()));
        int most = spec.options().integer("max_shingle_size", 3, 2, 4);
        spec.options().oneOf("doc_values", "false");
        IntStream.rangeClosed(2, most).forEach(words -> {
            UnaryOperator<Analyzer> runs = then(stream -> new FixedShingleFilter(stream, words, " ", ""));
            field.implied.add(new TextField(named.apply("._%dgram".formatted(words)), runs, runs));
        });
        field.implied.add(new TextField(
                named.apply("._index_prefix"),
                then(stream -> new RemoveDuplicatesTokenFilter(
                        new EdgeNGramTokenFilter(new ShingleFilter(stream, most), 1, LONGEST_PREFIX, true))),
                then(stream -> new ShingleFilter(stream, most))));
        return field;
    }

    private AsYouTypeField(FieldSpec spec) {
        super(spec);
    }

    private static UnaryOperator<Analyzer> then(UnaryOperator<TokenStream> filter) {
        return analyzer -> ExtendedAnalyzer.of(analyzer, filter);
    }

    @Override
    List<MappedField> impliedFields() {
        return implied;
    }
}
