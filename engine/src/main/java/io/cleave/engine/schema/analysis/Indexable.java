package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.util.UnicodeUtil;

/** Mends the tokens that would make Lucene refuse a document half way through: see {@link #incrementToken}. */
public final class Indexable extends TokenFilter {
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);
    private final PositionIncrementAttribute increment = addAttribute(PositionIncrementAttribute.class);
    private int lastStart = -1;

    public Indexable(TokenStream input) {
        super(input);
    }

    /** The length from which a text must pass {@link #check} before the analyser is given it inside Lucene. */
    public static int uncheckedLength(Analyzer analyzer) {
        if (Analysis.STANDARD.equals(analyzer)) {
            return Integer.MAX_VALUE;
        }
        Chain chain = Analysis.chainOf(analyzer);
        return chain != null && chain.mayRefuse() ? 0 : IndexWriter.MAX_TERM_LENGTH / 3;
    }

    /** Refuses a text of which the analyser makes a term too long to index, or which it cannot get through. */
    public static void check(Analyzer analyzer, String text) {
        boolean immense = false;
        try (TokenStream tokens = analyzer.tokenStream("", text)) {
            CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
            for (tokens.reset(); tokens.incrementToken(); ) {
                immense |= isImmense(term);
            }
            tokens.end();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (StackOverflowError _) {
            // From Lucene's own run of a character filter.
            throw PatternParts.tooLong();
        }
        if (immense) {
            throw immenseTerm();
        }
    }

    public static CleaveException immenseTerm() {
        return Options.illegal("it holds a term of more than %d bytes".formatted(IndexWriter.MAX_TERM_LENGTH));
    }

    private static boolean isImmense(CharTermAttribute term) {
        return term.length() > IndexWriter.MAX_TERM_LENGTH / 3
                && UnicodeUtil.calcUTF16toUTF8Length(term, 0, term.length()) > IndexWriter.MAX_TERM_LENGTH;
    }

    /** Drops an immense term, keeps offsets from going backwards, and moves the first token to a position. */
    @Override
    public boolean incrementToken() throws IOException {
        while (input.incrementToken()) {
            if (!isImmense(term)) {
                if (lastStart < 0 && increment.getPositionIncrement() == 0) {
                    increment.setPositionIncrement(1);
                }
                lastStart = Math.max(lastStart, offsets.startOffset());
                offsets.setOffset(lastStart, Math.max(lastStart, offsets.endOffset()));
                return true;
            }
        }
        return false;
    }

    @Override
    public void end() throws IOException {
        super.end();
        int end = Math.max(lastStart, offsets.endOffset());
        offsets.setOffset(end, end);
    }
}
