package io.cleave.node.shard.replica;

import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.Epochs;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.log.Log;
import io.cleave.node.storage.log.LogEntry;
import io.cleave.node.storage.log.LogShape;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A replica's log, and the fence around it: once a primary has joined, no earlier one is heard. */
final class ReplicaLog implements Closeable {
    private static final long NOBODY = 0;

    private final RoleContext roleContext;
    private volatile @Nullable Journal journal;
    private volatile long joinedEpoch = NOBODY;

    ReplicaLog(RoleContext roleContext, @Nullable Journal journal) {
        this.roleContext = roleContext;
        this.journal = journal;
    }

    boolean holdsData() {
        return journal != null;
    }

    Journal journal() {
        Journal held = journal;
        if (held == null) {
            throw roleContext.unavailable("holds no data yet");
        }
        return held;
    }

    boolean hasJoined() {
        return joinedEpoch != NOBODY;
    }

    long joinedEpoch() {
        return joinedEpoch;
    }

    synchronized Optional<LogShape> join(long epoch) {
        Optional<LogShape> shape =
                Optional.ofNullable(journal).map(held -> held.log().shape().after(held.committedPosition()));
        if (epoch < joinedEpoch
                || shape.filter(held -> epoch < held.epochAt(held.last())).isPresent()) {
            throw roleContext.unavailable("has met a newer primary");
        }
        checkTerm(epoch);
        joinedEpoch = epoch;
        return shape;
    }

    /** Refuses any primary but the last that joined, and that one too once the topology has replaced it. */
    void checkPrimary(long epoch) {
        if (epoch != joinedEpoch) {
            throw roleContext.unavailable("does not follow this primary");
        }
        checkTerm(epoch);
    }

    private void checkTerm(long epoch) {
        if (Epochs.term(epoch) < roleContext.shard().term()) {
            throw roleContext.unavailable("knows of a newer term");
        }
    }

    /** Under the lock that closing takes, so that a promotion sees every promise. */
    synchronized void confirm(long epoch) {
        checkPrimary(epoch);
        roleContext.owner().promise();
    }

    /** An append that comes late or twice finds its entries there and changes nothing. */
    synchronized void append(ToReplica.Append append) throws IOException {
        checkPrimary(append.from().epoch());
        Log log = journal().log();
        if (append.after() > log.last()) {
            throw roleContext.unavailable("lacks the entries before position " + append.after());
        }
        for (LogEntry entry : append.entries()) {
            long position = entry.position();
            if (position > log.shape().base()
                    && position <= log.last()
                    && log.shape().epochAt(position) != entry.epoch()) {
                log.truncateAfter(position - 1);
            }
            if (position > log.last()) {
                log.append(entry.epoch(), entry.body());
            }
        }
        log.sync(log.last());
    }

    /** Puts a new journal in the place of the present one, unless another primary has joined meanwhile. */
    synchronized void restart(long epoch, long position, IOSupplier<Journal> next) throws IOException {
        checkPrimary(epoch);
        if (holdsData()) {
            LogShape held = journal().log().shape();
            // Then the request is a late one, and the log may by now hold writes that were acknowledged on its word.
            if (held.last() >= position && held.epochAt(held.last()) == epoch) {
                throw roleContext.unavailable("already has this primary's log up to position " + position);
            }
        }
        close();
        journal = next.get();
    }

    @Override
    public synchronized void close() throws IOException {
        IOUtils.close(journal);
    }
}
