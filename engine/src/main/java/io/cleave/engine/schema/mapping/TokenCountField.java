package io.cleave.engine.schema.mapping;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.index.IndexableField;
import tools.jackson.core.JsonParser;

/** The number of tokens in a text. */
final class TokenCountField extends WholeField {
    private final Analyzer analyzer;
    private final boolean countsGaps;

    TokenCountField(FieldSpec spec) {
        super(spec, Integer.MAX_VALUE);
        analyzer = spec.analysis().analyzer(spec.options().requiredString("analyzer"));
        countsGaps = spec.options().flag("enable_position_increments", true);
    }

    @Override
    void add(JsonParser value, List<IndexableField> document) {
        addStored(count(value.getString()), document);
    }

    @Override
    public Object fromSource(String value, ValueFormat format) {
        return format.show(count(value));
    }

    private long count(String text) {
        try (TokenStream stream = analyzer.tokenStream(name(), text)) {
            PositionIncrementAttribute increment = stream.addAttribute(PositionIncrementAttribute.class);
            long count = 0;
            for (stream.reset(); stream.incrementToken(); ) {
                count += countsGaps ? increment.getPositionIncrement() : Math.min(1, increment.getPositionIncrement());
            }
            stream.end();
            return count + (countsGaps ? increment.getPositionIncrement() : 0);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
