package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.index.SettlingPolicy;
import io.cleave.node.storage.index.ShardIndex;
import io.cleave.node.storage.log.Log;
import java.io.IOException;
import java.time.Duration;

/**
 * The merges that take spare processor time. A new core first drops the documents that it inherited from outside its range,
 * whether or not anyone writes to it. After that, a core whose writes have stopped is compacted, since each segment adds to
 * the cost of every search.
 */
final class BackgroundMerges {
    /** Lets a reshard's last steps, and the first searches of the new cores, have the machine. */
    private static final Duration DELAY = Duration.ofSeconds(1);

    private static final Duration QUIET = Duration.ofMillis(1500);

    private final RoleContext roleContext;
    private final ShardIndex index;
    private final SettlingPolicy policy;
    private final Log log;
    private final Checkpoints checkpoints;
    private final Job settling;
    private volatile boolean started;
    private long seenPosition = -1;
    private Deadline quietFrom = Deadline.now();

    BackgroundMerges(RoleContext roleContext, RecoveredCore core, Checkpoints checkpoints) {
        this.roleContext = roleContext;
        this.index = core.index();
        this.policy = core.mergePolicy();
        this.log = core.replicationSource().journal().log();
        this.checkpoints = checkpoints;
        this.settling = roleContext.job("settling", this::settle);
    }

    void start() {
        started = true;
        if (policy.holdsInherited()) {
            review();
        }
    }

    /** The core has other segments than before. */
    void review() {
        if (started) {
            settling.wakeAfter(policy.holdsInherited() ? DELAY : Duration.ZERO);
        }
    }

    private void settle() throws IOException {
        while (policy.holdsInherited()) {
            // A source's files are being linked into its successors, so merging them now would only use more disk.
            if (roleContext.isSource() || !roleContext.node().budget().onSettlingTurn(this::mergeInherited)) {
                settling.wakeAfter(DELAY);
                return;
            }
        }
        if (isQuiet()) {
            var _ = roleContext.node().budget().onSettlingTurn(this::compact);
        } else {
            settling.wakeAt(quietFrom);
        }
    }

    private boolean isQuiet() {
        if (seenPosition != log.last()) {
            seenPosition = log.last();
            quietFrom = Deadline.after(QUIET);
        }
        return quietFrom.hasPassed();
    }

    /** Writes that await their refresh are not shown early: that refresh will call for another look. */
    private boolean compact() throws IOException {
        return isQuiet() && checkpoints.covers(log.last()) && mergeGroup();
    }

    /** Returns false if it must wait. */
    private boolean mergeInherited() throws IOException {
        if (mergeGroup()) {
            return true;
        }
        if (roleContext.isSource() || policy.lacksRoom()) {
            return false;
        }
        policy.settled();
        checkpoints.refresh();
        checkpoints.commit();
        index.writer().maybeMerge();
        return true;
    }

    private boolean mergeGroup() throws IOException {
        roleContext.checkOpen();
        if (roleContext.isSource() || index.writer().forceMergeDeletes(true).numMerges() == 0) {
            return false;
        }
        // The old files are freed only once neither a checkpoint nor a commit has them.
        checkpoints.refresh();
        checkpoints.commit();
        return true;
    }

    void stop() {
        settling.stop();
    }
}
