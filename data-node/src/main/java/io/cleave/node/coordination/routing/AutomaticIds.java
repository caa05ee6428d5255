package io.cleave.node.coordination.routing;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes ids of 20 URL-safe characters: nine random bytes for each start of the process, then a counter. They need no
 * clock, and their long common prefixes keep Lucene's terms small and quick to sort.
 */
final class AutomaticIds {
    private static final int PREFIX_BYTES = 9;
    private static final int ID_BYTES = 15;

    private final byte[] prefix = new byte[PREFIX_BYTES];
    private final AtomicLong counter = new AtomicLong();

    AutomaticIds() {
        new SecureRandom().nextBytes(prefix);
    }

    String next() {
        // The prefix overwrites the counter's two highest bytes, which stay zero for years at any rate.
        ByteBuffer id = ByteBuffer.allocate(ID_BYTES).putLong(ID_BYTES - Long.BYTES, counter.getAndIncrement());
        return Base64.getUrlEncoder().encodeToString(id.put(prefix).array());
    }
}
