package io.cleave.node.storage.index;

import java.io.IOException;
import java.time.Duration;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentReader;

/** How a primary merges, and whom it tells. */
public record MergeSetup(SettlingPolicy policy, MergeThreads threads, Listener listener) {
    /** Called on merge threads. */
    public interface Listener {
        /** The segment is written, and no reader has it until this returns. */
        void beforeUse(SegmentCommitInfo merged) throws IOException;

        void merged(long bytesRead, Duration took);

        void failed(Throwable failure);
    }

    IndexWriterConfig configure(IndexWriterConfig config) {
        config.setOpenMode(IndexWriterConfig.OpenMode.APPEND);
        config.setMergePolicy(policy).setMergeScheduler(threads.schedulerFor(this));
        config.setMergedSegmentWarmer(merged -> listener.beforeUse(((SegmentReader) merged).getSegmentInfo()));
        // By default a refresh waits for small merges.
        return config.setMaxFullFlushMergeWaitMillis(0);
    }
}
