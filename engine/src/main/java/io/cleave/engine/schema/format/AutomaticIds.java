package io.cleave.engine.schema.format;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;

/**
 * Makes ids of 20 URL-safe characters: nine random bytes for each start of the process, then a counter. They need no
 * clock, and their long common prefixes keep Lucene's terms small and quick to sort.
 */
public final class AutomaticIds {
    private static final int RANDOM_BYTES = 9;
    private static final int ID_BYTES = 15;
    private static final int LENGTH = 20;

    /** The last characters are an id's <em>serial</em> number, and the others are its <em>stem</em>. */
    private static final int STEM_LENGTH = 14;

    /** How a stem ends until the counter has outgrown the serial number. Hardly any other kind of id has this there. */
    private static final String END_OF_STEM = "AA";

    private static final String DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int DIGIT_BITS = 6;

    private final byte[] random = new byte[RANDOM_BYTES];
    private final AtomicLong counter = new AtomicLong();

    public AutomaticIds(RandomGenerator source) {
        source.nextBytes(random);
    }

    public String next() {
        // The random bytes overwrite the counter's two highest, which stay zero for years at any rate.
        ByteBuffer id = ByteBuffer.allocate(ID_BYTES).putLong(ID_BYTES - Long.BYTES, counter.getAndIncrement());
        return Base64.getUrlEncoder().encodeToString(id.put(random).array());
    }

    /** Negative if the id does not look like one of these. */
    static long serialOf(String id) {
        if (id.length() != LENGTH || !id.startsWith(END_OF_STEM, STEM_LENGTH - END_OF_STEM.length())) {
            return -1;
        }
        long serial = 0;
        for (int at = STEM_LENGTH; at < LENGTH; at++) {
            serial = serial << DIGIT_BITS | DIGITS.indexOf(id.charAt(at));
        }
        return serial;
    }

    static String stemOf(String id) {
        return id.substring(0, STEM_LENGTH);
    }

    static String of(String stem, long serial) {
        StringBuilder id = new StringBuilder(LENGTH).append(stem);
        for (int left = LENGTH - STEM_LENGTH - 1; left >= 0; left--) {
            id.append(DIGITS.charAt((int) (serial >>> (left * DIGIT_BITS)) & ((1 << DIGIT_BITS) - 1)));
        }
        return id.toString();
    }
}
