package io.cleave.node.storage.folder;

import io.cleave.node.storage.ledger.Entry;
import io.cleave.node.storage.ledger.Ledger;
import io.cleave.node.storage.log.Log;
import io.cleave.node.storage.log.LogEntry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.util.IOConsumer;

/** A core's log together with the mark of its last commit, from which the log goes on. */
public final class Journal implements Closeable {
    /** How much of a log is read, or sent, at a time. */
    public static final int READ_BYTES = 2 << 20;

    // A core commits by whichever of these comes first. They bound the log's size and the replay after a restart.
    private static final Duration COMMIT_DELAY = Duration.ofSeconds(10);
    private static final long COMMIT_BYTES = 256 << 20;

    private final Log log;
    private volatile CommitMark mark;

    public Journal(Log log, CommitMark mark) throws IOException {
        this.log = log;
        this.mark = mark;
        if (mark.position() < log.shape().base() || mark.position() > log.last()) {
            log.close();
            throw new CorruptIndexException(
                    "the commit is at position %d, outside the log's %d to %d"
                            .formatted(mark.position(), log.shape().base(), log.last()),
                    "log");
        }
    }

    public Log log() {
        return log;
    }

    /** The position of the last commit. Everything up to it is committed on every in-sync copy. */
    public long committedPosition() {
        return mark.position();
    }

    /** The ledger of the last commit. */
    public Ledger committedLedger() {
        return mark.ledger();
    }

    /** How long a core that has just changed may put off its commit. */
    public Duration commitDelay(Duration refreshInterval) {
        if (log.bytesAfter(mark.position()) > COMMIT_BYTES) {
            return Duration.ZERO;
        }
        return refreshInterval.compareTo(COMMIT_DELAY) > 0 ? refreshInterval : COMMIT_DELAY;
    }

    /** Passes on each entry after the last commit and up to the position, and returns the ledger that they lead to. */
    public synchronized Ledger replay(long through, IOConsumer<Entry> consumer) throws IOException {
        Ledger ledger = mark.ledger().copy();
        for (long position = mark.position(); position < through; ) {
            List<LogEntry> entries = log.read(position, through, READ_BYTES);
            for (LogEntry logged : entries) {
                Entry entry = Entry.fromBytes(logged.body());
                consumer.accept(entry);
                ledger.apply(entry);
            }
            position = entries.getLast().position();
        }
        return ledger;
    }

    /** The mark for a checkpoint at this position. */
    public CommitMark markAt(long position) throws IOException {
        return new CommitMark(position, replay(position, _ -> {}));
    }

    /** Notes a commit that is on disk. */
    public synchronized void committed(CommitMark next) {
        mark = next;
    }

    /** Whether some of the log is kept although the last commit covers it. */
    public boolean holdsCommittedLog() {
        return log.shape().base() < mark.position();
    }

    /** Frees the log up to the last commit, but for what some reader still needs. */
    public synchronized void free(LongSupplier neededAfter) throws IOException {
        log.discardThrough(Math.min(mark.position(), neededAfter.getAsLong()));
    }

    /** Runs while no log is being freed, so that a reader can say what it needs before that is gone. */
    public synchronized void whileKept(Runnable claim) {
        claim.run();
    }

    @Override
    public void close() throws IOException {
        log.close();
    }
}
