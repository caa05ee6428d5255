package io.cleave.node.primary;

import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Shard;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Job;
import io.cleave.node.ledger.Entry;
import io.cleave.node.replication.ToPrimary;
import io.cleave.node.role.Tenure;
import io.cleave.node.store.Journal;
import java.io.IOException;
import java.time.Duration;
import org.apache.lucene.util.IORunnable;

/** Follows one source's log for a new shard, from the ledger's cursor to the seal, whichever copy leads the source. */
final class SourceTail {
    private static final Duration TIMEOUT = ToPrimary.FOLLOW_WAIT.multipliedBy(3);

    private final Tenure tenure;
    private final CoreId source;
    private final Writer writer;
    private final IORunnable commit;
    private final Runnable onProgress;
    private final Job following;

    private long cursor;
    private boolean stalled;
    private volatile boolean caughtUp;
    private volatile boolean sealed;

    /** {@code commit} waits until what was applied is committed, which also keeps this shard's replicas close behind. */
    SourceTail(Tenure tenure, Entry.Cursor from, Writer writer, IORunnable commit, Runnable onProgress) {
        this.tenure = tenure;
        this.source = new CoreId(tenure.core().collectionId(), from.source());
        this.cursor = from.position();
        this.writer = writer;
        this.commit = commit;
        this.onProgress = onProgress;
        this.following = tenure.job("following shard " + from.source(), this::follow);
    }

    void start() {
        following.wake();
    }

    /** Once true it stays so while the source answers, because the source slows its writers to keep it so. */
    boolean isCaughtUp() {
        return caughtUp;
    }

    private void follow() throws IOException {
        try {
            while (!sealed) {
                ToPrimary.Followed followed = ask();
                if (tenure.shard().state() == Shard.State.BUILDING
                        && !followed.entries().isEmpty()) {
                    tenure.node().disk().require(Journal.READ_BYTES, false);
                }
                for (Entry entry : followed.entries()) {
                    awaitMapping(entry);
                    writer.follow(entry);
                    sealed = entry instanceof Entry.SourceSealed;
                }
                stalled = followed.through() == cursor;
                cursor = followed.through();
                commit.run();
                if (followed.caughtUp() && !caughtUp) {
                    caughtUp = true;
                    onProgress.run();
                }
            }
        } finally {
            caughtUp = sealed;
            onProgress.run();
        }
    }

    private ToPrimary.Followed ask() {
        Shard own = tenure.shard();
        Shard from = tenure.node().topologies().current().shard(source);
        if (from == null) {
            throw tenure.unavailable("has lost its source " + source);
        }
        var follow = new ToPrimary.Follow(source, own.id(), own.range(), cursor, caughtUp || stalled);
        return tenure.call(from.primary(), ToPrimary.FOLLOW, follow, TIMEOUT);
    }

    private void awaitMapping(Entry entry) {
        if (entry instanceof Entry.Writes writes) {
            tenure.await(() -> tenure.definition().version() >= writes.mappingVersion(), Deadline.NEVER);
        }
    }

    void stop() {
        following.stop();
    }
}
