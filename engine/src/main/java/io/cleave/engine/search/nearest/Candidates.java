package io.cleave.engine.search.nearest;

import io.cleave.engine.search.segment.SearchMemory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.util.hnsw.NeighborQueue;
import org.jspecify.annotations.Nullable;

/** The best documents that any segment has shown so far, by approximate scores. Nested documents count once for each parent. */
final class Candidates {
    private final int size;
    private final NeighborQueue best;

    /** The best score of each parent that has been admitted, or null if documents count by themselves. */
    private final @Nullable Map<Integer, Float> parents;

    private final SearchMemory memory = new SearchMemory();
    private float floor = Float.NEGATIVE_INFINITY;

    Candidates(int size, boolean byParent) {
        memory.charge(32L * size);
        this.size = size;
        best = new NeighborQueue(size, false);
        parents = byParent ? new HashMap<>() : null;
    }

    int size() {
        return size;
    }

    /** No lower score is admitted. */
    float floor() {
        return floor;
    }

    void offer(int doc, float score) {
        if (parents != null) {
            Float earlier = parents.get(doc);
            memory.charge(earlier == null ? 64 : 0);
            parents.merge(doc, score, Math::max);
            // A parent that is still queued keeps its lower score there, which only makes the search go on for longer.
            if (earlier != null && (earlier >= floor || earlier >= score)) {
                return;
            }
        }
        best.insertWithOverflow(doc, score);
        if (best.size() == size) {
            floor = best.topScore();
        }
    }

    /** Ends the search, and gives at most this many of the best, in the order of the index. */
    int[] take(int count) {
        if (parents != null) {
            best.clear();
            parents.forEach(best::insertWithOverflow);
        }
        while (best.size() > count) {
            best.pop();
        }
        int[] documents = best.nodes();
        Arrays.sort(documents);
        return documents;
    }
}
