package io.cleave.node.coordination.routing;

import io.cleave.node.storage.ledger.WriteId;
import java.security.SecureRandom;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Hands out write ids. The session that was freed last is used first, so that shards have few to remember. */
final class Sessions {
    private final SecureRandom random = new SecureRandom();
    private final Deque<WriteId> free = new ConcurrentLinkedDeque<>();

    WriteId begin() {
        WriteId last = free.pollFirst();
        return last == null ? new WriteId(random.nextLong(), 0) : new WriteId(last.session(), last.sequence() + 1);
    }

    /** The request will not be tried again. */
    void end(WriteId id) {
        free.addFirst(id);
    }
}
