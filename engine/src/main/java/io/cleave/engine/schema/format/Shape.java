package io.cleave.engine.schema.format;

import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/**
 * A source in two parts. Its <em>outline</em> is the names and punctuation, which many documents share, and has a mark in the place of
 * each of its <em>values</em>. Joining them gives the same bytes again, whatever was taken for a value.
 */
record Shape(BytesRef outline, BytesRef values) {
    /** Stands for a value in the outline, and ends each one among the values. No JSON holds this byte. */
    private static final byte MARK = 1;

    static Shape of(BytesRef source) {
        byte[] text = source.bytes;
        int end = source.offset + source.length;
        BytesRefBuilder outline = new BytesRefBuilder();
        BytesRefBuilder values = new BytesRefBuilder();
        outline.growNoCopy(source.length);
        values.growNoCopy(source.length);
        int copied = source.offset;
        for (int at = copied; at < end; ) {
            boolean quoted = text[at] == '"';
            int from = quoted ? at + 1 : at;
            int to = quoted ? endOfString(text, from, end) : endOfNumber(text, from, end);
            at = quoted || to == from ? to + 1 : to;
            // A gap alone is the same in every document.
            if (to > from && !(to == from + 1 && text[from] == SourceGaps.GAP) && !(quoted && isName(text, at, end))) {
                outline.append(text, copied, from - copied);
                outline.append(MARK);
                values.append(text, from, to - from);
                values.append(MARK);
                copied = to;
            }
        }
        outline.append(text, copied, end - copied);
        return new Shape(outline.get(), values.get());
    }

    private static int endOfString(byte[] text, int from, int end) {
        int at = from;
        while (at < end && text[at] != '"') {
            at += text[at] == '\\' ? 2 : 1;
        }
        return Math.min(at, end);
    }

    private static int endOfNumber(byte[] text, int from, int end) {
        int at = from;
        while (at < end && (text[at] == '.' || text[at] == '-' || (text[at] >= '0' && text[at] <= '9'))) {
            at++;
        }
        return at;
    }

    private static boolean isName(byte[] text, int after, int end) {
        int at = after;
        while (at < end && text[at] == ' ') {
            at++;
        }
        return at < end && text[at] == ':';
    }

    BytesRef join() {
        byte[] joined = new byte[outline.length + values.length];
        int length = 0;
        int next = values.offset;
        for (int at = outline.offset; at < outline.offset + outline.length; at++) {
            if (outline.bytes[at] != MARK) {
                joined[length++] = outline.bytes[at];
                continue;
            }
            for (byte value; (value = values.bytes[next++]) != MARK; ) {
                joined[length++] = value;
            }
        }
        return new BytesRef(joined, 0, length);
    }
}
