package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** The last reduction of one search's aggregations. It bounds their buckets. */
public final class Reducing {
    public static final int MAX_BUCKETS = 65_536;

    /** A reduced bucket, its label and its list of aggregations. */
    private static final int BUCKET_BYTES = 128;

    /** Whether one aggregator saw every document, so that no count can be too low. */
    public final boolean singleSource;

    /** The results that others need, and that no answer shows. */
    public final Map<Aggregation, Aggregation.Result> backgrounds = new HashMap<>();

    private final SearchMemory memory = new SearchMemory();
    private final Deque<Object> keys = new ArrayDeque<>();
    private int buckets;

    Reducing(boolean singleSource) {
        this.singleSource = singleSource;
    }

    public static void checkBuckets(long count) {
        if (count > MAX_BUCKETS) {
            throw new CleaveException(
                    ErrorCode.TOO_MANY_BUCKETS,
                    "Trying to create too many buckets. Must be less than or equal to: [%d]. Page through them with a composite aggregation."
                            .formatted(MAX_BUCKETS));
        }
    }

    /** One of the several buckets of an aggregation. */
    public ReducedBucket bucket(Bucket bucket, ReducedBucket.Label label) {
        checkBuckets(++buckets);
        return reduce(bucket, label);
    }

    public Reduced single(Bucket bucket) {
        return new Reduced.Single(reduce(bucket, ReducedBucket.Label.NONE));
    }

    private ReducedBucket reduce(Bucket bucket, ReducedBucket.Label label) {
        memory.charge(BUCKET_BYTES);
        keys.push(bucket.key);
        ReducedBucket reduced = new ReducedBucket(bucket.key, label, bucket.count, bucket.children.reduce(this));
        keys.pop();
        return reduced;
    }

    /** The key of the bucket whose aggregations are being reduced. */
    public Object parentKey() {
        return keys.element();
    }
}
