package io.cleave.engine.schema.analysis;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.BytesTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.util.AttributeFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The terms of the standard analyser, for indexing: without offsets or types. Unicode's rules for words are few within
 * ASCII, so this makes those terms itself, straight into bytes, and hands Lucene's analyser all the other words.
 */
public final class StandardTerms extends TokenStream {
    /** Lucene cuts longer words up. */
    private static final int LONGEST = 200;

    private static final int LETTER = 1;
    private static final int DIGIT = 2;
    private static final int UNDERSCORE = 4;
    private static final int IN_WORD = LETTER | DIGIT | UNDERSCORE;
    /** Shifted by this, a kind says that a character may stand between two of that kind. */
    private static final int BETWEEN = 3;

    private static final int NOT_ASCII = 32;
    private static final byte[] KINDS = kinds();

    private final BytesRef term = new BytesRef(LONGEST + 2);
    private final BytesTermAttribute shown = addAttribute(BytesTermAttribute.class);
    private final PositionIncrementAttribute increment = addAttribute(PositionIncrementAttribute.class);
    private String text = "";
    private int at;
    private @Nullable TokenStream others;
    private @Nullable TermToBytesRefAttribute otherTerm;

    private StandardTerms() {
        super(AttributeFactory.DEFAULT_ATTRIBUTE_FACTORY);
    }

    /** Uses the stream that Lucene offers again, if it is one of these. */
    public static TokenStream of(String text, @Nullable TokenStream reuse) {
        StandardTerms terms = reuse instanceof StandardTerms own ? own : new StandardTerms();
        terms.text = text;
        terms.at = 0;
        terms.increment.setPositionIncrement(1);
        terms.shown.setBytesRef(terms.term);
        return terms;
    }

    private static byte[] kinds() {
        byte[] kinds = new byte[128];
        for (char character = 0; character < kinds.length; character++) {
            kinds[character] = (byte)
                    switch (character) {
                        case '_' -> UNDERSCORE;
                        case '.', '\'' -> (LETTER | DIGIT) << BETWEEN;
                        case ':' -> LETTER << BETWEEN;
                        case ',', ';' -> DIGIT << BETWEEN;
                        default -> Character.isLetter(character) ? LETTER : Character.isDigit(character) ? DIGIT : 0;
                    };
        }
        return kinds;
    }

    private int kindAt(int index) {
        char character = index < text.length() ? text.charAt(index) : ' ';
        return character < KINDS.length ? KINDS[character] : NOT_ASCII;
    }

    @Override
    public boolean incrementToken() throws IOException {
        while (others != null || at < text.length()) {
            if (others == null ? nextInAscii() : nextOfOthers(others)) {
                return true;
            }
        }
        return false;
    }

    private boolean nextInAscii() throws IOException {
        int index = at;
        int kind = kindAt(index);
        while ((kind & (IN_WORD | NOT_ASCII)) == 0 && index < text.length()) {
            kind = kindAt(++index);
        }
        byte[] bytes = term.bytes;
        int length = 0;
        int seen = 0;
        while ((kind & IN_WORD) != 0 && length < LONGEST) {
            seen |= kind;
            // In ASCII this bit makes a letter small.
            bytes[length++] = (byte) (text.charAt(index) | (kind & LETTER) << 5);
            int next = kindAt(++index);
            if ((next & kind << BETWEEN & ~NOT_ASCII) != 0 && (kindAt(index + 1) & (kind | NOT_ASCII)) != 0) {
                bytes[length++] = (byte) text.charAt(index);
                next = kindAt(++index);
            }
            kind = next;
        }
        if ((kind & (IN_WORD | NOT_ASCII)) != 0) {
            handOver(index);
            return false;
        }
        at = index;
        term.length = length;
        return (seen & (LETTER | DIGIT)) != 0;
    }

    /** No word spans a space. This goes up to one, and on for as long as each word has something besides ASCII. */
    private void handOver(int from) throws IOException {
        int end = from;
        boolean foreign = true;
        for (int index = from; foreign && end < text.length(); index++) {
            foreign = index == from;
            for (; index < text.length() && text.charAt(index) != ' '; index++) {
                foreign |= kindAt(index) == NOT_ASCII;
            }
            end = index;
        }
        TokenStream stream = Analysis.STANDARD.tokenStream("", text.substring(at, end));
        others = stream;
        otherTerm = stream.getAttribute(TermToBytesRefAttribute.class);
        at = end;
        stream.reset();
    }

    private boolean nextOfOthers(TokenStream stream) throws IOException {
        if (stream.incrementToken()) {
            shown.setBytesRef(requireNonNull(otherTerm).getBytesRef());
            return true;
        }
        stream.end();
        stream.close();
        others = null;
        shown.setBytesRef(term);
        return false;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(others);
        others = null;
        text = "";
    }
}
