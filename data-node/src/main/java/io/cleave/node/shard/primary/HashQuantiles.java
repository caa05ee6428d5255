package io.cleave.node.shard.primary;

import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.LatestCheckpoint;
import io.cleave.node.storage.index.HashSample;
import java.io.IOException;
import java.util.List;

/** Keeps a primary's hash quantiles fresh for its report, sampling again when a tenth of its documents have changed. */
final class HashQuantiles {
    private static final double DRIFT = 0.1;

    private final RoleContext roleContext;
    private final LatestCheckpoint latest;
    private final Job sampling;
    private volatile List<Integer> quantiles = List.of();
    private volatile long sampledAtSeqNo = -1;

    HashQuantiles(RoleContext roleContext, LatestCheckpoint latest) {
        this.roleContext = roleContext;
        this.latest = latest;
        this.sampling = roleContext.job("sampling", this::sample);
    }

    List<Integer> quantiles() {
        return quantiles;
    }

    /** A new checkpoint has this many documents, and the shard has taken this many writes. */
    void review(int documents, long highestSeqNo) {
        if (sampledAtSeqNo < 0 ? documents > 0 : highestSeqNo - sampledAtSeqNo > DRIFT * documents) {
            sampledAtSeqNo = highestSeqNo;
            sampling.wake();
        }
    }

    private void sample() throws IOException {
        try (Checkpoint checkpoint = latest.acquire()) {
            quantiles = List.copyOf(HashSample.quantiles(checkpoint.reader()));
        }
        roleContext.owner().reportChanged();
    }
}
