package io.cleave.node.primary;

import io.cleave.node.concurrent.Job;
import io.cleave.node.index.HashSample;
import io.cleave.node.role.Tenure;
import io.cleave.node.store.Checkpoint;
import io.cleave.node.store.LatestCheckpoint;
import java.io.IOException;
import java.util.List;

/** Keeps a primary's hash quantiles fresh for its report, sampling again when a tenth of its documents have changed. */
final class Spread {
    private static final double DRIFT = 0.1;

    private final Tenure tenure;
    private final LatestCheckpoint latest;
    private final Job sampling;
    private volatile List<Integer> quantiles = List.of();
    private volatile long sampledAtSeqNo = -1;

    Spread(Tenure tenure, LatestCheckpoint latest) {
        this.tenure = tenure;
        this.latest = latest;
        this.sampling = tenure.job("sampling", this::sample);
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
        tenure.owner().reportChanged();
    }
}
