package io.cleave.node.http;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/**
 * Bounds the request bodies that a node holds at once. Handling a body takes a few times its size, in messages, log
 * records and the answer, so the budget is a small part of the heap.
 */
@Component
public final class MemoryBudget {
    public static final int MAX_REQUEST_BYTES = 100 << 20;

    private static final int HEAP_SHARE = 8;
    /** Requests up to this size may overdraw the budget a little, so that searches go on while bulks are refused. */
    private static final int SMALL_BYTES = 64 << 10;

    private final long capacity;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(MeterRegistry meters) {
        capacity = Runtime.getRuntime().maxMemory() / HEAP_SHARE;
        Gauge.builder("cleave.http.buffered.bytes", used::get).register(meters);
    }

    public Lease lease() {
        return new Lease();
    }

    /** What one request holds. One thread at a time may use it. */
    public final class Lease implements AutoCloseable {
        private long held;

        /** Takes more, or refuses: with 429 if that may succeed later, and with 413 if it never can. */
        public void add(long bytes) {
            if (held + bytes > capacity) {
                throw new CleaveException(
                        ErrorCode.CONTENT_TOO_LONG,
                        "the request needs more than the %d bytes, an eighth of the heap, that this node has for requests; send it in parts"
                                .formatted(capacity));
            }
            long limit = held + bytes <= SMALL_BYTES ? capacity + capacity / 4 : capacity;
            if (used.addAndGet(bytes) > limit) {
                used.addAndGet(-bytes);
                throw new CleaveException(
                        ErrorCode.ES_REJECTED_EXECUTION,
                        "requests in flight fill the %d bytes that this node has for them; try again"
                                .formatted(capacity));
            }
            held += bytes;
        }

        @Override
        public void close() {
            used.addAndGet(-held);
            held = 0;
        }
    }
}
