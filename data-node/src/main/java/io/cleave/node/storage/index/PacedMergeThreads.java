package io.cleave.node.storage.index;

import io.cleave.model.topology.RateLimit;
import io.cleave.node.cluster.topology.Throttle;
import io.cleave.node.cluster.topology.Topologies;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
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
    private static final int GRAPH_PARTS = 1000;

    private final Throttle settlingRate;
    /** Merges that build graphs of vectors take turns, so that the node's hold no more than two of the largest. */
    private final Semaphore graphRoom = new Semaphore(2 * GRAPH_PARTS, true);

    PacedMergeThreads(Topologies topologies) {
        settlingRate = new Throttle(topologies, RateLimit.SETTLING);
    }

    @Override
    public MergeScheduler schedulerFor(MergeSetup setup) {
        return new Scheduler(setup);
    }

    private final class Scheduler extends ConcurrentMergeScheduler {
        private final MergeSetup.Listener listener;
        private final SettlingPolicy policy;

        Scheduler(MergeSetup setup) {
            listener = setup.listener();
            policy = setup.policy();
        }

        @Override
        protected void doMerge(MergeSource source, MergePolicy.OneMerge merge) throws IOException {
            int share = (int) (GRAPH_PARTS * policy.graphShare(merge));
            if (share > 0) {
                graphRoom.acquireUninterruptibly(share);
            }
            long start = System.nanoTime();
            try {
                super.doMerge(source, merge);
            } finally {
                graphRoom.release(share);
            }
            listener.merged(merge.totalBytesSize(), Duration.ofNanos(System.nanoTime() - start));
        }

        @Override
        protected void handleMergeException(Throwable failure) {
            listener.failed(failure);
        }

        @Override
        public Directory wrapForMerge(MergePolicy.OneMerge merge, Directory directory) {
            Directory abortable = super.wrapForMerge(merge, new SteadyWrites(directory));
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
