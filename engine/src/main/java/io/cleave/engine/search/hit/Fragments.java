package io.cleave.engine.search.hit;

import io.cleave.engine.support.memory.MemoryAccount;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.search.highlight.SimpleHTMLEncoder;
import org.apache.lucene.search.uhighlight.Passage;
import org.apache.lucene.search.uhighlight.PassageFormatter;

/**
 * Marks the matches in passages, and cuts a long passage down to the words around them.
 */
final class Fragments extends PassageFormatter {
    private final String open;
    private final String close;
    private final int size;
    private final Edges edges;
    private final UnaryOperator<String> encoder;

    /** A size of 0 keeps passages whole. */
    Fragments(String open, String close, int size, Edges edges, boolean html) {
        this.edges = edges;
        this.open = open;
        this.close = close;
        this.size = size;
        this.encoder = html ? SimpleHTMLEncoder::htmlEncode : text -> text;
    }

    /** Where a fragment may begin and end. */
    interface Edges {
        Edges WORDS = Fragments::wordEdge;

        /** The nearest such place from this one, in a direction and up to a limit. */
        int find(String content, int from, int limit, int direction);

        /** Beside one of these characters if it is near enough, and otherwise between words. */
        static Edges near(String marks, int reach) {
            BitSet isMark = new BitSet();
            marks.chars().filter(mark -> !Character.isSurrogate((char) mark)).forEach(isMark::set);
            return (content, from, limit, direction) -> {
                int start = direction > 0 ? Math.min(from, limit) : Math.max(from, limit);
                for (int at = start; Math.abs(at - start) <= reach; at += direction) {
                    if (at == limit || isMark.get(content.charAt(direction > 0 ? at : at - 1))) {
                        return at;
                    }
                }
                return wordEdge(content, from, limit, direction);
            };
        }
    }

    record Fragment(String text, float score) {}

    record All(List<Fragment> fragments) {}

    @Override
    public All format(Passage[] passages, String content) {
        List<Fragment> fragments = new ArrayList<>();
        for (Passage passage : passages) {
            int[] starts = passage.getMatchStarts();
            int[] ends = passage.getMatchEnds();
            boolean whole = size == 0 || passage.getLength() <= size;
            int at = passage.getStartOffset();
            for (int match = 0; match < passage.getNumMatches(); ) {
                at = whole
                        ? at
                        : edges.find(
                                content, starts[match] - Math.max(0, size - (ends[match] - starts[match])) / 2, at, -1);
                int end = whole
                        ? passage.getEndOffset()
                        : edges.find(content, Math.max(at + size, ends[match]), passage.getEndOffset(), 1);
                StringBuilder text = new StringBuilder();
                do {
                    int start = Math.max(at, starts[match]);
                    int stop = Math.max(start, ends[match++]);
                    while (match < passage.getNumMatches() && starts[match] < stop) {
                        stop = Math.max(stop, ends[match++]);
                    }
                    // Tags can be of any length, and the text holds them twice while it grows.
                    MemoryAccount.current().charge(4L * (open.length() + close.length()));
                    text.append(encoder.apply(content.substring(at, start)))
                            .append(open)
                            .append(encoder.apply(content.substring(start, stop)))
                            .append(close);
                    at = stop;
                } while (match < passage.getNumMatches() && starts[match] < end);
                text.append(encoder.apply(content.substring(at, Math.max(at, end))));
                at = Math.max(at, end);
                fragments.add(new Fragment(text.toString().trim(), passage.getScore()));
            }
        }
        return new All(fragments);
    }

    /** The first words of a text, for a field without a match. */
    String beginning(String content, int length) {
        return encoder.apply(content.substring(0, edges.find(content, length, content.length(), 1)))
                .trim();
    }

    /** The nearest place from this one, in a direction and up to a limit, that is not inside a word. */
    private static int wordEdge(String content, int from, int limit, int direction) {
        int at = direction > 0 ? Math.min(from, limit) : Math.max(from, limit);
        while (at != limit
                && (Character.isLowSurrogate(content.charAt(at))
                        || (isInWord(content.charAt(at)) && isInWord(content.charAt(at - 1))))) {
            at += direction;
        }
        return at;
    }

    private static boolean isInWord(char letter) {
        return Character.isLetterOrDigit(letter) && !Character.isIdeographic(letter);
    }
}
