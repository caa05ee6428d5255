package io.cleave.node.coordination.backup.schedule;

import io.cleave.engine.support.json.Json;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What has come of a policy's snapshots, as an entry of the topology.
 *
 * @param settledMillis the latest time in the schedule whose run is over
 */
public record PolicyHistory(
        long settledMillis,
        long taken,
        long failed,
        long deleted,
        @Nullable Run lastSuccess,
        @Nullable Run lastFailure) {
    private static final PolicyHistory NONE = new PolicyHistory(0, 0, 0, 0, null, null);
    private static final EntryType<PolicyHistory> ENTRIES =
            new EntryType<>("snapshot-history/", (_, json) -> Json.MAPPER.convertValue(json, PolicyHistory.class));

    public record Run(
            String snapshot,
            long startMillis,
            long endMillis,
            @Nullable String failure) {
        static Run of(Snapshot ended) {
            return new Run(ended.name(), ended.startMillis(), ended.endMillis(), ended.failure());
        }
    }

    public static PolicyHistory of(Topology topology, String policyId) {
        return Objects.requireNonNullElse(ENTRIES.named(topology, policyId), NONE);
    }

    public static String keyOf(String policyId) {
        return ENTRIES.key(policyId);
    }

    /** Adding the latest outcome again changes nothing, since a node that takes over may do so. */
    PolicyHistory with(Run run) {
        Run last = run.failure == null ? lastSuccess : lastFailure;
        if (last != null && last.snapshot.equals(run.snapshot)) {
            return this;
        }
        return run.failure == null
                ? new PolicyHistory(settledMillis, taken + 1, failed, deleted, run, lastFailure)
                : new PolicyHistory(settledMillis, taken, failed + 1, deleted, lastSuccess, run);
    }

    PolicyHistory settled(Instant due) {
        return new PolicyHistory(
                Math.max(settledMillis, due.toEpochMilli()), taken, failed, deleted, lastSuccess, lastFailure);
    }

    PolicyHistory withDeleted(int count) {
        return new PolicyHistory(settledMillis, taken, failed, deleted + count, lastSuccess, lastFailure);
    }

    Map<String, Object> toEntry() {
        return Json.objectOf(this);
    }
}
