package io.cleave.engine.support.memory;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;

/** The memory of all requests in flight on a node. */
public final class RequestMemory {
    /** A request that holds no more than this may draw on the reserve, so that small ones go on while large ones are refused. */
    private static final long SMALL_BYTES = 1 << 20;

    private final Quota quota;
    private final Quota reserve;
    private final long perRequest;

    public RequestMemory() {
        this(Heap.REQUESTS, Heap.ONE_REQUEST);
    }

    public RequestMemory(long capacity, long perRequest) {
        this.quota = Quota.of(capacity);
        this.reserve = Quota.of(capacity / 8);
        this.perRequest = perRequest;
    }

    public MemoryAccount open(String user) {
        return new MemoryAccount(this, user);
    }

    public long used() {
        return quota.used() + reserve.used();
    }

    Quota quota() {
        return quota;
    }

    Quota reserve() {
        return reserve;
    }

    /** Takes more for a request, which then holds {@code total}, and says whether it came from the reserve. */
    boolean take(String user, long more, long total) {
        if (total > perRequest) {
            throw new CleaveException(
                    ErrorCode.CIRCUIT_BREAKING,
                    "Data too large: the request needs more than %d bytes of memory, and a node gives one request a quarter of its heap at most; ask for less at a time"
                            .formatted(perRequest));
        }
        if (quota.tryTake(user, more)) {
            return false;
        }
        if (total > SMALL_BYTES || !reserve.tryTake(user, more)) {
            throw new CleaveException(
                    ErrorCode.CIRCUIT_BREAKING,
                    "Data too large: requests in flight fill the %d bytes of memory that this node has for them, or the %d that it gives one user; try again"
                            .formatted(quota.capacity(), quota.perUser()));
        }
        return true;
    }
}
