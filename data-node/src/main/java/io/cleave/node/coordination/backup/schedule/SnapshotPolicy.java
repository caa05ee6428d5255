package io.cleave.node.coordination.backup.schedule;

import static io.cleave.engine.support.json.Json.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.backup.SnapshotNames;
import io.cleave.node.coordination.backup.SnapshotRequest;
import io.cleave.node.coordination.catalog.ClusterSettings;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.shard.repository.Repositories;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A policy of {@code _slm}, as the topology holds it.
 *
 * @param name of its snapshots, before their date is filled in and a suffix is added
 * @param given the JSON that it was read from
 */
public record SnapshotPolicy(
        String id,
        long version,
        Instant modified,
        String name,
        Schedule schedule,
        String repository,
        SnapshotRequest request,
        Retention retention,
        Map<String, Object> given) {
    public static final EntryType<SnapshotPolicy> ENTRIES =
            new EntryType<>("snapshot-policy/", SnapshotPolicy::fromEntry);

    /** No policy is due while this entry exists. */
    public static final String STOPPED_ENTRY = "snapshot-policies-stopped";

    private static final int SUFFIX_LENGTH = 12;
    private static final int TIMES_CHECKED = 100;

    public static SnapshotPolicy read(String id, long version, Instant modified, Map<String, Object> given) {
        Options body = Options.body("snapshot policy", given);
        SnapshotPolicy policy = new SnapshotPolicy(
                id,
                version,
                modified,
                body.requiredString("name"),
                Schedule.parse(body.requiredString("schedule"), modified),
                body.requiredString("repository"),
                SnapshotRequest.read(body.object("config")),
                Retention.read(body.object("retention")),
                given);
        body.done();
        return policy;
    }

    private static SnapshotPolicy fromEntry(String id, Map<String, Object> json) {
        Options entry = Options.body(id, json);
        return read(
                id,
                entry.whole("version", 1),
                Instant.ofEpochMilli(entry.whole("modified_date_millis", 0)),
                entry.map("policy"));
    }

    public Map<String, Object> toEntry() {
        return object("version", version, "modified_date_millis", modified.toEpochMilli(), "policy", given);
    }

    /** Refuses a policy that is about to be stored, and could not work or would run too often. */
    public void check(Topology topology) {
        if (!Repositories.definitions(topology).containsKey(repository)) {
            throw Errors.illegalArgument("no such repository [%s]".formatted(repository));
        }
        var _ = snapshotName(modified, "");
        Duration least = ClusterSettings.SNAPSHOT_INTERVAL.in(Entries.clusterSettings(topology));
        if (Stream.iterate(schedule.after(modified), schedule::after)
                .limit(TIMES_CHECKED)
                .anyMatch(time -> schedule.after(time).isBefore(time.plus(least)))) {
            throw Errors.illegalArgument("the schedule [%s] is too frequent: [%s] asks for %d seconds between snapshots"
                    .formatted(given.get("schedule"), ClusterSettings.SNAPSHOT_INTERVAL.name(), least.toSeconds()));
        }
    }

    /** The same on every node for the same time and seed, so that the repository refuses a second taker. */
    String snapshotName(Instant time, String seed) {
        String suffix = UUID.nameUUIDFromBytes((id + "/" + time + "/" + seed).getBytes(UTF_8))
                .toString()
                .replace("-", "");
        return SnapshotNames.checked(
                "snapshot", DatedNames.resolve(name, time.toEpochMilli()) + "-" + suffix.substring(0, SUFFIX_LENGTH));
    }
}
