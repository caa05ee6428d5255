package io.cleave.engine.support.json;

import io.cleave.model.error.CleaveException;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Text for a user's regular expression, which may read only so much of it. Java's expressions backtrack, and a pattern
 * such as {@code (.*a){20}} would otherwise hold a thread for years. The limit counts reads and not time, so that every
 * copy of a shard, and every replay, takes the same documents.
 */
public final class MeteredText implements CharSequence {
    private static final long READS_OF_SHORT_TEXT = 1000;
    private static final long READS_OF_LONG_TEXT = 100;
    private static final long LONG_TEXT_BONUS = 20_000_000;

    private static final int READS_PER_REPORT = 1024;

    private final CharSequence text;
    private final Pattern pattern;
    private final LongConsumer progress;
    private long readsLeft;

    private MeteredText(Pattern pattern, CharSequence text, LongConsumer progress) {
        this.progress = progress;
        this.text = text;
        this.pattern = pattern;
        long length = text.length() + 10L;
        readsLeft = Math.min(READS_OF_SHORT_TEXT * length, LONG_TEXT_BONUS + READS_OF_LONG_TEXT * length);
    }

    /** A matcher that throws {@link CleaveException} once it has backtracked too much. */
    public static Matcher matcher(Pattern pattern, CharSequence text) {
        return matcher(pattern, text, _ -> {});
    }

    /** The same, which now and then tells how many more characters it has read. */
    public static Matcher matcher(Pattern pattern, CharSequence text, LongConsumer progress) {
        return pattern.matcher(new MeteredText(pattern, text, progress));
    }

    @Override
    public char charAt(int index) {
        if (--readsLeft < 0) {
            throw Options.illegal(
                    "the regular expression [%.200s] backtracks too much on a text of %d characters: it may read each %d times, and %d times in a long text"
                            .formatted(pattern, text.length(), READS_OF_SHORT_TEXT, READS_OF_LONG_TEXT));
        }
        if (readsLeft % READS_PER_REPORT == 0) {
            progress.accept(READS_PER_REPORT);
        }
        return text.charAt(index);
    }

    @Override
    public int length() {
        return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return text.subSequence(start, end);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
