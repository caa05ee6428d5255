package io.cleave.node.coordination.backup.schedule;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.units.TimeValue;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which of a policy's snapshots are kept. The counts are of those that succeeded, and the newest of them always stays.
 *
 * @param expireAfter null for never
 */
public record Retention(@Nullable Duration expireAfter, int minCount, int maxCount) {
    static Retention read(Options options) {
        String age = options.string("expire_after");
        Retention retention = new Retention(
                age == null ? null : TimeValue.parse(age, "expire_after"),
                options.integer("min_count", 1, 1, Integer.MAX_VALUE),
                options.integer("max_count", Integer.MAX_VALUE, 1, Integer.MAX_VALUE));
        options.done();
        if (retention.minCount > retention.maxCount
                || (retention.expireAfter != null && !retention.expireAfter.isPositive())) {
            throw Errors.invalid("[min_count] cannot be above [max_count], and [expire_after] must be above zero");
        }
        return retention;
    }

    /** Those to delete, of snapshots that are oldest first. A failed one holds nothing, and goes once a later one has succeeded. */
    List<Snapshot> expired(List<Snapshot> snapshots, Instant now) {
        List<Snapshot> expired = new ArrayList<>();
        int newer = 0;
        for (Snapshot snapshot : snapshots.reversed()) {
            if (snapshot.isRunning()) {
                continue;
            }
            boolean old = expireAfter != null
                    && Duration.between(Instant.ofEpochMilli(snapshot.startMillis()), now)
                                    .compareTo(expireAfter)
                            > 0;
            if (snapshot.failure() != null
                    ? old || (expireAfter == null && newer > 0)
                    : newer >= maxCount || (old && newer >= minCount)) {
                expired.add(snapshot);
            }
            newer += snapshot.failure() == null ? 1 : 0;
        }
        return expired;
    }
}
