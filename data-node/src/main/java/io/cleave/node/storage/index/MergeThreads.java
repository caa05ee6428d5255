package io.cleave.node.storage.index;

import org.apache.lucene.index.MergeScheduler;

/** Gives each index writer the threads that its merges run on. */
public interface MergeThreads {
    MergeScheduler schedulerFor(MergeSetup setup);
}
