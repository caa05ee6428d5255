package io.cleave.engine.search.nearest;

import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.hnsw.HnswGraph;
import org.apache.lucene.util.hnsw.NeighborQueue;

/**
 * A best-first walk through the graph of one segment, which takes turns with the others.
 *
 * <p>It goes on while it can improve the candidates that all share, or a small queue of its own. That one keeps a walk that starts
 * far from the target from ending before it has come near. Deleted and filtered vectors are walked through but fill no queue, so
 * recall holds when a split has masked half of a graph.
 */
final class GraphWalk {
    private final SegmentVectors vectors;
    private final HnswGraph graph;
    private final Candidates shared;
    private final int ownSize;
    private final NeighborQueue own;
    private final NeighborQueue frontier = new NeighborQueue(64, true);
    private final FixedBitSet seen;
    private final int[] neighbours;
    private final float[] scores;
    private int scored;

    GraphWalk(SegmentVectors vectors, HnswGraph graph, Candidates shared, int ownSize) throws IOException {
        MemoryAccount.current().charge(vectors.size() / Byte.SIZE + 256L * ownSize);
        this.vectors = vectors;
        this.graph = graph;
        this.shared = shared;
        this.ownSize = ownSize;
        own = new NeighborQueue(ownSize, false);
        seen = new FixedBitSet(vectors.size());
        neighbours = new int[2 * graph.maxConn()];
        scores = new float[neighbours.length];
        descend();
    }

    /** Follows the upper levels towards the target. All that it meets is on the lowest level too, and starts the walk there. */
    private void descend() throws IOException {
        int nearest = graph.entryNode();
        float best = vectors.score(nearest);
        seen.set(nearest);
        admit(nearest, best);
        for (int level = graph.numLevels() - 1; level > 0; ) {
            int from = nearest;
            for (int i = scoreNeighbours(level, from) - 1; i >= 0; i--) {
                admit(neighbours[i], scores[i]);
                if (scores[i] > best) {
                    best = scores[i];
                    nearest = neighbours[i];
                }
            }
            level -= nearest == from ? 1 : 0;
        }
    }

    private int scoreNeighbours(int level, int node) throws IOException {
        graph.seek(level, node);
        int count = 0;
        for (int neighbour; (neighbour = graph.nextNeighbor()) != DocIdSetIterator.NO_MORE_DOCS; ) {
            if (!seen.getAndSet(neighbour)) {
                neighbours[count++] = neighbour;
            }
        }
        if (count > 0) {
            var _ = vectors.score(neighbours, scores, count);
        }
        scored += count;
        return count;
    }

    private float floor() {
        return own.size() < ownSize ? Float.NEGATIVE_INFINITY : Math.min(own.topScore(), shared.floor());
    }

    private void admit(int node, float score) {
        if (score > floor()) {
            frontier.add(node, score);
            if (vectors.allows(node)) {
                own.insertWithOverflow(node, score);
                vectors.offer(node, score, shared);
            }
        }
    }

    /** Looks around the best vector that it has not left yet, and returns whether there is more to do. */
    boolean step(Runnable checkpoint) throws IOException {
        if ((frontier.size() == 0 && shared.floor() == Float.NEGATIVE_INFINITY) || scored > vectors.count()) {
            // Part of the graph is out of reach, or the filter leaves out all that lies near the target.
            vectors.scan(shared, seen, checkpoint);
            return false;
        }
        if (frontier.size() == 0 || frontier.topScore() < floor()) {
            return false;
        }
        int count = scoreNeighbours(0, frontier.pop());
        for (int i = 0; i < count; i++) {
            admit(neighbours[i], scores[i]);
        }
        return true;
    }
}
