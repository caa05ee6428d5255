package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.search.segment.SearchMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of each bucket of an aggregator, made when the bucket is first met. */
public final class PerBucket<T> {
    private final List<@Nullable T> states = new ArrayList<>();
    private final SearchMemory memory;
    private final int bytes;
    private final Supplier<T> empty;

    /** An empty state takes that many bytes. */
    public PerBucket(Scope scope, int bytes, Supplier<T> empty) {
        this.memory = scope.searchMemory();
        this.bytes = bytes;
        this.empty = empty;
    }

    public T get(int bucket) {
        while (states.size() <= bucket) {
            memory.charge(Long.BYTES);
            states.add(null);
        }
        T state = states.get(bucket);
        if (state == null) {
            memory.charge(bytes);
            state = empty.get();
            states.set(bucket, state);
        }
        return state;
    }

    /** For any number, also that of {@link BucketTable#EMPTY}. */
    public T getOrEmpty(int bucket) {
        return bucket < states.size() ? get(bucket) : empty.get();
    }

    public int size() {
        return states.size();
    }
}
