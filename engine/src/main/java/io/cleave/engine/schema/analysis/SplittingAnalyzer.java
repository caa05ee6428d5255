package io.cleave.engine.schema.analysis;

import java.io.IOException;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.core.WhitespaceTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.index.IndexWriter;

/** Cuts a text at white space, and gives each word to a normalizer. */
public final class SplittingAnalyzer extends Analyzer {
    private final Analyzer normalizer;

    public SplittingAnalyzer(Analyzer normalizer) {
        this.normalizer = normalizer;
    }

    @Override
    protected TokenStreamComponents createComponents(String field) {
        Tokenizer words = new WhitespaceTokenizer(IndexWriter.MAX_TERM_LENGTH);
        return new TokenStreamComponents(words, new TokenFilter(words) {
            private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

            @Override
            public boolean incrementToken() throws IOException {
                if (!input.incrementToken()) {
                    return false;
                }
                String normalized = normalizer.normalize(field, term.toString()).utf8ToString();
                term.setEmpty().append(normalized);
                return true;
            }
        });
    }
}
