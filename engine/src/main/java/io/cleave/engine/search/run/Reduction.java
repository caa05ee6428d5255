package io.cleave.engine.search.run;

import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.util.BytesRef;

/**
 * Findings, merged as they come: on a node those of its parts, and on a coordinator those of nodes or of clusters.
 *
 * <p>Hits are cut to the window at once. Buckets are cut after each <em>batch</em> of shards, so what is held does not
 * grow with their number.
 */
public final class Reduction {
    private final SearchRequest request;
    private final Aggregations aggregations;
    private final int batchSize;
    private final MemoryAccount memory = MemoryAccount.current();
    private MemoryAccount bucketMemory = memory.step();
    private long hitBytes;
    private long mergedBytes;
    private Aggregations.Results buckets;
    private List<Hit> hits = List.of();
    private SearchSummary tally = SearchSummary.NONE;
    private final Remarks remarks = Remarks.empty();
    private long matches;
    private float maxScore = Float.NaN;
    private int inBatch;
    private boolean batched;

    public Reduction(SearchRequest request, Aggregations aggregations, int batchSize) {
        this.request = request;
        this.aggregations = aggregations;
        this.batchSize = batchSize;
        buckets = bucketMemory.run(aggregations::newResults);
    }

    /** Charges what it keeps to the account under which it was made, so the caller may release the findings. */
    public void add(Findings found) {
        int searched = found.tally().shards() - found.tally().skipped();
        if (inBatch > 0 && searched > batchSize - inBatch) {
            batched = true;
            BytesRef cut = endBatch();
            bucketMemory.close();
            bucketMemory = memory.step();
            buckets = bucketMemory.run(aggregations::newResults);
            merge(cut);
        }
        inBatch += searched;
        tally = tally.plus(found.tally());
        matches += found.matches();
        maxScore = Float.isNaN(maxScore) || found.maxScore() > maxScore ? found.maxScore() : maxScore;
        hits = request.order().merge(hits, found.hits(), request.window(), request.collapse() != null);
        long kept = Hit.bytes(hits);
        memory.charge(kept - hitBytes);
        hitBytes = kept;
        memory.charge(found.remarks().bytes());
        remarks.add(found.remarks());
        if (found.aggregations().length > 0) {
            merge(found.aggregations());
        }
    }

    /** Keys and the hits of {@code top_hits} stay slices of the state, which take more as objects. */
    private void merge(BytesRef state) {
        mergedBytes += state.length;
        bucketMemory.charge(2L * state.length);
        bucketMemory.run(() -> {
            buckets.merge(new WireReader(state));
            return buckets;
        });
    }

    private BytesRef endBatch() {
        tally = batched ? tally.plus(SearchSummary.REDUCTION) : tally;
        inBatch = 0;
        WireWriter state = new WireWriter(MemoryAccount.current());
        buckets.write(state);
        return state.toBytes();
    }

    /** Everything so far, for another process to merge. */
    public Findings finish(List<Part> held) {
        BytesRef state = endBatch();
        return new Findings(tally, matches, maxScore, hits, state, held, remarks);
    }

    /** The best hits. It may be changed, to put fetched hits in place of those that were not. */
    public List<Hit> hits() {
        return hits;
    }

    /** How much aggregation state it has taken in. */
    public long mergedBytes() {
        return mergedBytes;
    }

    public SearchSummary tally() {
        return tally;
    }

    public void noteTimeout() {
        tally = tally.plus(SearchSummary.TIMEOUT);
    }

    /** Counts every shard as searched. */
    public void hideSkips() {
        tally = tally.withoutSkips();
    }

    /** Puts the hits in another order by score, once all have come. */
    void rerank(UnaryOperator<List<Hit>> ranking) {
        hits = new ArrayList<>(ranking.apply(hits));
        maxScore = hits.isEmpty() ? Float.NaN : hits.getFirst().score();
    }

    Remarks remarks() {
        return remarks;
    }

    long matches() {
        return matches;
    }

    float maxScore() {
        return maxScore;
    }

    Aggregations aggregations() {
        return aggregations;
    }

    Aggregations.Results buckets() {
        return buckets;
    }
}
