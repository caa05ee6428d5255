package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.Heap;
import java.io.IOException;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;

/** Stops filters that multiply each other's output. A later filter may drop all of it, so no limit at the end of a chain would. */
final class BoundedTokens extends TokenFilter {
    private static final long MOST_CHARACTERS = 8 * Heap.ONE_DOCUMENT;
    /** For each character of the text so far. One {@code ngram} filter at its widest needs about 40,000. */
    private static final long MOST_GROWTH = 1 << 16;
    /** A short word may have many synonyms. */
    private static final int SHORTEST_TEXT = 256;
    /** A token counts as this many characters more than it has. */
    private static final int CHARACTERS_OF_A_TOKEN = 32;

    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);
    private final int longestTerm;
    private int textLength = SHORTEST_TEXT;
    private long characters;

    BoundedTokens(TokenStream input) {
        this(input, Integer.MAX_VALUE);
    }

    BoundedTokens(TokenStream input, int longestTerm) {
        super(input);
        this.longestTerm = longestTerm;
    }

    @Override
    public boolean incrementToken() throws IOException {
        if (!input.incrementToken()) {
            return false;
        }
        if (term.length() > longestTerm) {
            throw Indexable.immenseTerm();
        }
        characters += CHARACTERS_OF_A_TOKEN + term.length();
        textLength = Math.max(textLength, offsets.endOffset());
        if (characters > Math.min(MOST_CHARACTERS, MOST_GROWTH * textLength)) {
            throw Options.illegal("the filters of the analyzer make too many tokens of the text");
        }
        return true;
    }

    @Override
    public void reset() throws IOException {
        super.reset();
        characters = 0;
        textLength = SHORTEST_TEXT;
    }
}
