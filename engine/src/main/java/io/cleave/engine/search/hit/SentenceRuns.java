package io.cleave.engine.search.hit;

import java.text.BreakIterator;
import java.text.CharacterIterator;
import java.util.Locale;

/** Breaks text into sentences, and lets a passage run on through those that still fit in a length. */
final class SentenceRuns extends BreakIterator {
    private final BreakIterator sentences;
    private final int length;
    private int start;

    SentenceRuns(Locale locale, int length) {
        this.sentences = getSentenceInstance(locale);
        this.length = length;
    }

    /** The highlighter asks this for the start of a passage, and then {@link #following} for its end. */
    @Override
    public int preceding(int offset) {
        start = sentences.preceding(offset);
        return start;
    }

    @Override
    public int following(int offset) {
        int end = sentences.following(offset);
        for (int next = sentences.next(); next != DONE && next - start <= length; next = sentences.next()) {
            end = next;
        }
        return end;
    }

    @Override
    public int first() {
        return sentences.first();
    }

    @Override
    public int last() {
        return sentences.last();
    }

    @Override
    public int next(int count) {
        return sentences.next(count);
    }

    @Override
    public int next() {
        return sentences.next();
    }

    @Override
    public int previous() {
        return sentences.previous();
    }

    @Override
    public int current() {
        return sentences.current();
    }

    @Override
    public CharacterIterator getText() {
        return sentences.getText();
    }

    @Override
    public void setText(CharacterIterator text) {
        sentences.setText(text);
    }
}
