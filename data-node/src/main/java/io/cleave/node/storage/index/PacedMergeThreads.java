package io.cleave.node.storage.index;

import io.cleave.model.topology.RateLimit;
import io.cleave.node.cluster.topology.Throttle;
import io.cleave.node.cluster.topology.Topologies;
import java.io.IOException;
import java.time.Duration;
import org.apache.lucene.index.ConcurrentMergeScheduler;
import org.apache.lucene.index.MergePolicy;
import org.apache.lucene.index.MergeScheduler;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.RateLimitedIndexOutput;
import org.apache.lucene.store.RateLimiter;
import org.springframework.stereotype.Component;

/** Lucene's own merge threads, of which those that settle keep to their pace. */
@Component
final class PacedMergeThreads implements MergeThreads {
    private final Throttle settlingRate;

    PacedMergeThreads(Topologies topologies) {
        settlingRate = new Throttle(topologies, RateLimit.SETTLING);
    }

    @Override
    public MergeScheduler schedulerFor(MergeSetup.Listener listener) {
        return new Scheduler(listener, settlingRate);
    }

    private static final class Scheduler extends ConcurrentMergeScheduler {
        private final MergeSetup.Listener listener;
        private final Throttle settlingRate;

        Scheduler(MergeSetup.Listener listener, Throttle settlingRate) {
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
