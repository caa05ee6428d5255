package io.cleave.node.coordination.search;

import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.Quota;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** Bounds the scrolls and points in time on this node, in number and in memory, for all users and for each. */
@Component
final class CursorQuota {
    private static final int OF_A_USER = 1000;
    private static final int OF_ALL_USERS = 4000;

    private final Quota memory = Quota.of(Heap.CURSORS);
    private final Quota readers = new Quota(OF_ALL_USERS, OF_A_USER);
    private final Quota scrolls = new Quota(OF_ALL_USERS, OF_A_USER);

    /** What one cursor has taken. It must be closed once. */
    interface Share extends AutoCloseable {
        @Override
        void close();
    }

    CursorQuota(MeterRegistry meters) {
        Gauge.builder("cleave.search.open.contexts", readers::used).register(meters);
        Gauge.builder("cleave.memory.cursors.bytes", memory::used).register(meters);
    }

    /** For all the readers that one scroll or point in time holds on this node. */
    Share forReaders(long bytes) {
        return take(readers, bytes);
    }

    /** For what the node that opened a scroll remembers of it. */
    Share forScroll(long bytes) {
        return take(scrolls, bytes);
    }

    private Share take(Quota count, long bytes) {
        String user = MemoryAccount.current().user();
        if (!count.tryTake(user, 1)) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "Trying to create too many scroll and point in time contexts. Must be less than or equal to: [%d] for a user, and [%d] in all, on a node."
                            .formatted(count.perUser(), count.capacity()));
        }
        if (!memory.tryTake(user, bytes)) {
            count.giveBack(user, 1);
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "open scrolls and points in time fill the %d bytes that this node has for them, or the %d that it gives one user; close some"
                            .formatted(memory.capacity(), memory.perUser()));
        }
        return () -> {
            count.giveBack(user, 1);
            memory.giveBack(user, bytes);
        };
    }
}
