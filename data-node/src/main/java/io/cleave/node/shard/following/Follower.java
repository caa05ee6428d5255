package io.cleave.node.shard.following;

import io.cleave.engine.support.json.Json;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.CollectionMarks;
import io.cleave.model.topology.EntryType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A collection that follows a leader, as an entry of the topology under the collection's id.
 *
 * @param stream the data stream of this cluster that stands for the leader's, if it has one
 * @param run rises whenever a node takes the work up, so that primaries can refuse the writes of the one before
 */
public record Follower(
        int format,
        String remote,
        String leaderName,
        String leaderId,
        @Nullable String stream,
        boolean paused,
        long run,
        Progress progress) {
    public static final int FORMAT = 1;
    public static final EntryType<Follower> ENTRIES =
            new EntryType<>(CollectionMarks.FOLLOWER, (_, json) -> Json.MAPPER.convertValue(json, Follower.class));

    /**
     * How far it has come. Going on from an earlier point is harmless.
     *
     * @param positions in the log of each of the leader's shards; none if it has to start afresh
     * @param generation of the leader's shards, whose remap may have changed any document
     * @param losses how many the leader had accepted
     * @param copiedThrough the last key that has been copied, in base 64, or null if no copy is under way
     */
    public record Progress(
            Map<Integer, Long> positions,
            int generation,
            int losses,
            @Nullable String copiedThrough) {
        public static final Progress NONE = new Progress(Map.of(), 0, 0, "");

        public Progress copiedThrough(@Nullable String key) {
            return new Progress(positions, generation, losses, key);
        }
    }

    /** Ends the present run too. */
    public Follower paused(boolean paused) {
        return new Follower(format, remote, leaderName, leaderId, stream, paused, run + 1, progress);
    }

    /** From here on, primaries refuse the writes of the run before. */
    public Follower inNewRun() {
        return paused(paused);
    }

    public Follower at(Progress progress) {
        return new Follower(format, remote, leaderName, leaderId, stream, paused, run, progress);
    }

    public Edit storedFor(String collectionId) {
        return new Edit.PutEntry(ENTRIES.key(collectionId), Json.objectOf(this));
    }
}
