package io.cleave.node.storage.index;

import io.cleave.node.cluster.topology.Throttle;
import java.io.IOException;
import java.time.Duration;
import org.apache.lucene.index.ConcurrentMergeScheduler;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.MergePolicy;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentReader;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.RateLimitedIndexOutput;
import org.apache.lucene.store.RateLimiter;

/** How a primary merges, and whom it tells. */
public record MergeSetup(SettlingPolicy policy, Listener listener) {
    /** Called on merge threads. */
    public interface Listener {
        /** The segment is written, and no reader has it until this returns. */
        void beforeUse(SegmentCommitInfo merged) throws IOException;

        void merged(long bytesRead, Duration took);

        void failed(Throwable failure);
    }

    IndexWriterConfig configure(IndexWriterConfig config, Throttle settlingRate) {
        config.setMergePolicy(policy).setMergeScheduler(new Scheduler(listener, settlingRate));
        config.setMergedSegmentWarmer(merged -> listener.beforeUse(((SegmentReader) merged).getSegmentInfo()));
        // By default a refresh waits for small merges.
        return config.setMaxFullFlushMergeWaitMillis(0);
    }

    private static final class Scheduler extends ConcurrentMergeScheduler {
        private final Listener listener;
        private final Throttle settlingRate;

        Scheduler(Listener listener, Throttle settlingRate) {
            this.settlingRate = settlingRate;
            this.listener = listener;
        }

        @Override
        protected void doMerge(MergeSource source, MergePolicy.OneMerge merge) throws IOException {
            long start = System.nanoTime();
            super.doMerge(source, merge);
            listener.merged(merge.totalBytesSize(), Duration.ofNanos(System.nanoTime() - start));
        }

        @Override
        protected void handleMergeException(Throwable failure) {
            listener.failed(failure);
        }

        @Override
        public Directory wrapForMerge(MergePolicy.OneMerge merge, Directory directory) {
            Directory abortable = super.wrapForMerge(merge, directory);
            if (!(merge instanceof SettlingPolicy.SettlingMerge)) {
                return abortable;
            }
            RateLimiter pace = new SettlingPace(settlingRate);
            return new FilterDirectory(abortable) {
                @Override
                public IndexOutput createOutput(String name, IOContext context) throws IOException {
                    return new RateLimitedIndexOutput(pace, in.createOutput(name, context));
                }
            };
        }
    }
}
