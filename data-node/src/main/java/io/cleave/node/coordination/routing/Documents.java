package io.cleave.node.coordination.routing;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.node.storage.document.GetResult;
import io.cleave.node.storage.document.Visibility;
import io.cleave.node.storage.document.Write;
import io.cleave.node.storage.document.WriteResult;
import java.util.List;

/**
 * The documents of the whole cluster, through any node. Each call blocks, finds the shards itself, and rides out
 * cut-overs and failovers until its deadline.
 */
public interface Documents {
    /**
     * Applies each write at most once, those to one document in order, and returns a result for each.
     *
     * @param visibility whether to wait until searches see the writes
     */
    List<WriteResult> write(String collectionId, List<Write> writes, Visibility visibility, Deadline deadline);

    /** Returns a result for each key. */
    List<GetResult> get(String collectionId, List<Key> keys, Deadline deadline);

    /** Returns once a search through any node sees every write that was acknowledged before the call. */
    void refresh(String collectionId, Deadline deadline);

    /** Refreshes, and has each primary commit its segments and trim its log. */
    void flush(String collectionId, Deadline deadline);

    /** Merges each shard down to this many segments, and then flushes. */
    void forceMerge(String collectionId, int maxSegments, Deadline deadline);
}
