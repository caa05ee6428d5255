package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.index.Remapper;
import io.cleave.node.storage.ledger.Change;
import io.cleave.node.storage.ledger.Entry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.util.IORunnable;

/** Follows one source's log for a new shard, from the ledger's cursor to the seal, whichever copy leads the source. */
final class SourceTail {
    private static final Duration TIMEOUT = ToPrimary.FOLLOW_WAIT.multipliedBy(3);

    private final RoleContext roleContext;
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
    SourceTail(RoleContext roleContext, Entry.Cursor from, Writer writer, IORunnable commit, Runnable onProgress) {
        this.roleContext = roleContext;
        this.source = new CoreId(roleContext.core().collectionId(), from.source());
        this.cursor = from.position();
        this.writer = writer;
        this.commit = commit;
        this.onProgress = onProgress;
        this.following = roleContext.job("following shard " + from.source(), this::follow);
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
                if (roleContext.shard().state() == Shard.State.BUILDING
                        && !followed.entries().isEmpty()) {
                    roleContext.node().disk().require(Journal.READ_BYTES, false);
                }
                for (Entry entry : followed.entries()) {
                    awaitMapping(entry);
                    writer.follow(entry instanceof Entry.Writes writes ? remapped(writes) : entry);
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
        Shard own = roleContext.shard();
        Shard from = roleContext.node().topologies().current().shard(source);
        if (from == null) {
            throw roleContext.unavailable("has lost its source " + source);
        }
        var follow = new ToPrimary.Follow(source, own.id(), own.range(), cursor, caughtUp || stalled);
        return roleContext.call(from.primary(), ToPrimary.FOLLOW, follow, TIMEOUT);
    }

    private void awaitMapping(Entry entry) {
        if (entry instanceof Entry.Writes writes) {
            roleContext.await(() -> roleContext.definition().version() >= writes.mappingVersion(), Deadline.NEVER);
        }
    }

    /** The source has checked each write against the remap, so only a pipeline is left to run. Its result is what is logged. */
    private Entry.Writes remapped(Entry.Writes writes) throws IOException {
        Remapper remapper = roleContext.remapperAfter(source.shard());
        if (remapper == null || !remapper.changesSources()) {
            return writes;
        }
        List<Change> changes = new ArrayList<>();
        for (Change change : writes.changes()) {
            changes.add(change.source() == null ? change : remapped(change, remapper));
        }
        return new Entry.Writes(writes.id(), writes.timeMillis(), writes.mappingVersion(), changes, writes.origin());
    }

    private Change remapped(Change change, Remapper remapper) throws IOException {
        try {
            return change.withSource(remapper.remap(change.document()).source());
        } catch (CleaveException failure) {
            if (roleContext.shard().state() != Shard.State.BUILDING) {
                // The pipeline has answered differently this time, and after the cut-over nothing may be refused.
                return change;
            }
            throw Remapper.isMisfit(failure) ? roleContext.fail(failure) : failure;
        }
    }

    void stop() {
        following.stop();
    }
}
