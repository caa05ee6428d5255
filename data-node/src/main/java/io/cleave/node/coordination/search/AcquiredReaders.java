package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.run.Part;
import io.cleave.engine.search.segment.View;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.node.shard.serving.Readers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.index.DirectoryReader;
import org.jspecify.annotations.Nullable;

/** References to the newest readers of some cores. It releases those that nobody has taken. */
final class AcquiredReaders implements AutoCloseable {
    /** A core whose lease has lapsed takes a round trip, and a wide search must not make those one after another. */
    private static final long SLOW_NANOS = Duration.ofMillis(3).toNanos();

    private static final int THREADS = 32;

    private final Readers source;
    private final List<CoreId> cores = new ArrayList<>();
    private final List<Integer> ranks = new ArrayList<>();
    private final @Nullable DirectoryReader[] readers;
    private int taken;

    /** For the parts that are not held. */
    AcquiredReaders(Readers source, List<Part> parts) {
        this.source = source;
        for (Part part : parts) {
            for (Part.Slot slot : part.hold() == null ? part.slots() : List.<Part.Slot>of()) {
                cores.add(new CoreId(part.collectionId(), slot.shard()));
                ranks.add(slot.rank());
            }
        }
        readers = new DirectoryReader[cores.size()];
    }

    /** Returns the ranks of the cores that cannot be searched now. */
    List<Integer> acquire() {
        long start = System.nanoTime();
        int next = 0;
        while (next < readers.length && ((next & 3) != 3 || System.nanoTime() - start < SLOW_NANOS)) {
            acquire(next++);
        }
        if (next < readers.length) {
            acquireSideBySide(next);
        }
        List<Integer> refused = new ArrayList<>(0);
        for (int core = 0; core < readers.length; core++) {
            if (readers[core] == null) {
                refused.add(ranks.get(core));
            }
        }
        return refused;
    }

    private void acquireSideBySide(int first) {
        AtomicInteger next = new AtomicInteger(first);
        Futures.inParallel(Collections.nCopies(Math.min(THREADS, readers.length - first), next), _ -> {
            for (int core; (core = next.getAndIncrement()) < readers.length; ) {
                acquire(core);
            }
            return next;
        });
    }

    private void acquire(int core) {
        try {
            readers[core] = source.acquire(cores.get(core));
        } catch (CleaveException failure) {
            if (!failure.code().callsForRerouting()) {
                throw failure;
            }
        }
    }

    /** The reader of the next slot, which stays open until this is closed. */
    DirectoryReader next() {
        return requireNonNull(readers[taken++]);
    }

    @Override
    public void close() {
        List<DirectoryReader> acquired = new ArrayList<>(readers.length);
        for (DirectoryReader reader : readers) {
            if (reader != null) {
                acquired.add(reader);
            }
        }
        View.release(acquired);
    }

    /** All must have been acquired. */
    List<CoreVersion> versions() {
        List<CoreVersion> versions = new ArrayList<>(readers.length);
        for (DirectoryReader reader : readers) {
            versions.add(CoreVersion.of(requireNonNull(reader)));
        }
        return versions;
    }
}
