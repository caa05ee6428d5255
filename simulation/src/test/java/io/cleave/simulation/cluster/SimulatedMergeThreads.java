package io.cleave.simulation.cluster;

import io.cleave.node.storage.index.MergeSetup;
import io.cleave.node.storage.index.MergeThreads;
import java.io.IOException;
import java.time.Duration;
import org.apache.lucene.index.MergePolicy;
import org.apache.lucene.index.MergeScheduler;
import org.apache.lucene.index.MergeTrigger;

/** Runs each merge on the thread that asks for it, since no seed decides when threads of Lucene's own would run. */
final class SimulatedMergeThreads implements MergeThreads {
    @Override
    public MergeScheduler schedulerFor(MergeSetup setup) {
        MergeSetup.Listener listener = setup.listener();
        return new MergeScheduler() {
            @Override
            public void merge(MergeSource source, MergeTrigger trigger) {
                MergePolicy.OneMerge merge = source.getNextMerge();
                if (merge != null) {
                    run(source, merge);
                }
            }

            private void run(MergeSource source, MergePolicy.OneMerge merge) {
                try {
                    source.merge(merge);
                    listener.merged(merge.totalBytesSize(), Duration.ZERO);
                    merge(source, MergeTrigger.MERGE_FINISHED);
                } catch (MergePolicy.MergeAbortedException _) {
                    // The writer is closing.
                } catch (IOException | RuntimeException failure) {
                    listener.failed(failure);
                }
            }

            @Override
            public void close() {}
        };
    }
}
