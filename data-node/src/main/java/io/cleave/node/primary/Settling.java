package io.cleave.node.primary;

import io.cleave.node.concurrent.Job;
import io.cleave.node.index.SettlingPolicy;
import io.cleave.node.index.ShardIndex;
import io.cleave.node.role.Tenure;
import java.io.IOException;
import java.time.Duration;

/** Merges away the documents that a new core inherited from outside its range, whether or not anyone writes to it. */
final class Settling {
    /** Lets a reshard's last steps, and the first searches of the new cores, have the machine. */
    private static final Duration DELAY = Duration.ofSeconds(1);

    private final Tenure tenure;
    private final ShardIndex index;
    private final SettlingPolicy policy;
    private final Checkpoints checkpoints;
    private final Job settling;

    Settling(Tenure tenure, ShardIndex index, SettlingPolicy policy, Checkpoints checkpoints) {
        this.tenure = tenure;
        this.index = index;
        this.policy = policy;
        this.checkpoints = checkpoints;
        this.settling = tenure.job("settling", this::settle);
    }

    void start() {
        if (policy.holdsInherited()) {
            settling.wakeAfter(DELAY);
        }
    }

    private void settle() throws IOException {
        while (policy.holdsInherited()) {
            // A source's files are being linked into its successors, so merging them now would only use more disk.
            if (tenure.isSource() || !tenure.node().budget().onSettlingTurn(this::mergeNextGroup)) {
                settling.wakeAfter(DELAY);
                return;
            }
        }
        index.writer().maybeMerge();
    }

    /** Returns false if it must wait for disk space. */
    private boolean mergeNextGroup() throws IOException {
        tenure.checkOpen();
        if (!tenure.isSource() && index.writer().forceMergeDeletes(true).numMerges() == 0) {
            if (policy.lacksRoom()) {
                return false;
            }
            policy.settled();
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
