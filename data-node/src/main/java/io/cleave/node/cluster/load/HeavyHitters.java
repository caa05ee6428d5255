package io.cleave.node.cluster.load;

import io.cleave.model.load.Effort;
import io.cleave.model.load.LoadReport;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The efforts of the keys that have had the most, in bounded memory. When it is full it forgets the lighter half, and a key
 * that comes back starts as high as those were. So a key's rank is never too low, and its effort is never too high.
 */
final class HeavyHitters<K> {
    private static final class Counter {
        Effort effort = Effort.NONE;

        /** The most that the key can have had before it was last forgotten. */
        final long forgotten;

        Counter(long forgotten) {
            this.forgotten = forgotten;
        }

        long rank() {
            return forgotten + effort.micros();
        }
    }

    private final int capacity;
    private final Map<K, Counter> counters = new HashMap<>();
    private long forgotten;

    HeavyHitters(int capacity) {
        this.capacity = capacity;
    }

    void add(K key, Effort effort) {
        Counter counter = counters.get(key);
        if (counter == null) {
            if (counters.size() >= capacity) {
                forgetHalf();
            }
            counter = new Counter(forgotten);
            counters.put(key, counter);
        }
        counter.effort = counter.effort.plus(effort);
    }

    private void forgetHalf() {
        forgotten = counters.values().stream().mapToLong(Counter::rank).sorted().toArray()[capacity / 2];
        counters.values().removeIf(counter -> counter.rank() <= forgotten);
    }

    int size() {
        return counters.size();
    }

    List<LoadReport.Share<K>> heaviest(int count) {
        return counters.entrySet().stream()
                .map(entry -> new LoadReport.Share<>(entry.getKey(), entry.getValue().effort))
                .sorted(Comparator.comparingLong(share -> -share.effort().micros()))
                .limit(count)
                .toList();
    }
}
