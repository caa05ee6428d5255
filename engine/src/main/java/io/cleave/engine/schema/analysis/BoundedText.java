package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.Heap;
import java.io.IOException;
import java.io.Reader;
import org.apache.lucene.analysis.CharFilter;

/** Refuses a text that a character filter has made longer than any document may be. */
final class BoundedText extends CharFilter {
    private static final long LONGEST = Heap.ONE_DOCUMENT / 16;

    private long length;

    BoundedText(Reader input) {
        super(input);
    }

    static void check(long characters) {
        if (characters > LONGEST) {
            throw Options.illegal(
                    "a filter of the analyzer makes a text of more than %d characters".formatted(LONGEST));
        }
    }

    @Override
    public int read(char[] buffer, int offset, int count) throws IOException {
        int read = input.read(buffer, offset, count);
        length += Math.max(0, read);
        check(length);
        return read;
    }

    @Override
    protected int correct(int offset) {
        return offset;
    }
}
