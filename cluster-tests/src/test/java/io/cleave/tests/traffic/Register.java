package io.cleave.tests.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The history of one document that one thread writes and any may read. A read is linearizable if it returns a value no
 * older than any that was acknowledged or read before it began.
 */
final class Register {
    /** The value of a document that does not exist. */
    static final long ABSENT = -1;

    final String id;
    final String routing;
    private final List<Long> values = new ArrayList<>(List.of(ABSENT));
    private int oldestAllowed;

    Register(String id, String routing) {
        this.id = id;
        this.routing = routing;
    }

    String path(String collection) {
        return "/%s/_doc/%s?%s".formatted(collection, id, routing == null ? "" : "routing=" + routing);
    }

    synchronized long value() {
        return values.getLast();
    }

    synchronized void willWrite(long value) {
        values.add(value);
    }

    synchronized void acknowledged() {
        oldestAllowed = values.size() - 1;
    }

    void checkRead(Supplier<Long> read) {
        int oldest;
        synchronized (this) {
            oldest = oldestAllowed;
        }
        long found = read.get();
        synchronized (this) {
            List<Long> allowed = values.subList(oldest, values.size());
            assertThat(allowed)
                    .as("the values that a get of %s may return", this)
                    .contains(found);
            oldestAllowed = Math.max(oldestAllowed, oldest + allowed.indexOf(found));
        }
    }

    @Override
    public String toString() {
        return routing == null ? id : id + "@" + routing;
    }
}
