package io.cleave.node.shard.replication;

import io.cleave.engine.support.wire.Codec;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.TopologyCodecs;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.ledger.Entry;
import java.time.Duration;
import java.util.List;

/** What a primary is asked by its replicas, and by the shards that are made from it. */
public final class ToPrimary {
    /** A replica has just opened, and knows nothing of what it was sent before. */
    public static final Action<CoreId, Boolean> GREET =
            Action.unmetered("primary/greet", TopologyCodecs.CORE, Codec.BOOLEAN);

    public static final Action<CoreId, Grant> LEASE = Action.unmetered(
            "primary/lease",
            TopologyCodecs.CORE,
            new Codec<>(
                    (out, grant) -> out.writeLong(grant.epoch)
                            .writeNumber(grant.sequence)
                            .writeNumber(grant.length.toNanos()),
                    in -> new Grant(in.readLong(), in.readNumber(), Duration.ofNanos(in.readNumber()))));

    public static final Action<CoreId, Pinned> PIN = Action.unmetered(
            "primary/pin",
            TopologyCodecs.CORE,
            new Codec<>(
                    (out, pinned) -> {
                        Manifest.CODEC.write(out.writeLong(pinned.pin), pinned.manifest);
                        CommitMark.CODEC.write(out, pinned.mark);
                    },
                    in -> new Pinned(in.readLong(), Manifest.CODEC.read(in), CommitMark.CODEC.read(in))));

    /** Has the primary check its files, and fail if one is damaged. */
    public static final Action<CoreId, Boolean> VERIFY =
            Action.unmetered("primary/verify", TopologyCodecs.CORE, Codec.BOOLEAN);

    /** Waits up to {@link #FOLLOW_WAIT} for something to answer with. */
    public static final Action<Follow, Followed> FOLLOW = Action.unmetered(
            "primary/follow",
            new Codec<>(
                    (out, follow) -> {
                        TopologyCodecs.CORE.write(out, follow.source);
                        out.writeNumber(follow.target)
                                .writeLong(follow.range.first())
                                .writeLong(follow.range.last());
                        out.writeNumber(follow.after).writeBoolean(follow.mayWait);
                    },
                    in -> new Follow(
                            TopologyCodecs.CORE.read(in),
                            in.readIntNumber(),
                            new HashRange(in.readLong(), in.readLong()),
                            in.readNumber(),
                            in.readBoolean())),
            new Codec<>(
                    (out, followed) -> out.writeList(followed.entries, Entry.CODEC::write)
                            .writeNumber(followed.through)
                            .writeBoolean(followed.caughtUp),
                    in -> new Followed(in.readList(Entry.CODEC::read), in.readNumber(), in.readBoolean())));

    public static final Action<ReadChanges, Changes> CHANGES = new Action<>(
            "primary/changes",
            new Codec<>(
                    (out, read) ->
                            TopologyCodecs.CORE.write(out.writeLong(read.after).writeNumber(read.maxBytes), read.core),
                    in -> new ReadChanges(in.readLong(), in.readIntNumber(), TopologyCodecs.CORE.read(in))),
            new Codec<>(
                    (out, changes) -> out.writeList(changes.entries, Entry.CODEC::write)
                            .writeNumber(changes.through)
                            .writeNumber(changes.bytesLeft)
                            .writeBoolean(changes.skipped),
                    in -> new Changes(
                            in.readList(Entry.CODEC::read), in.readNumber(), in.readNumber(), in.readBoolean())));

    public static final Duration FOLLOW_WAIT = Duration.ofSeconds(5);

    private ToPrimary() {}

    /** Leave to search, for this long from the moment of asking, on this checkpoint of this epoch or a later one. */
    public record Grant(long epoch, long sequence, Duration length) {}

    /** The latest checkpoint. The asker releases the pin. */
    public record Pinned(long pin, Manifest manifest, CommitMark mark) {}

    /** Asks for the source's committed writes after a position that lie in the target's range. */
    public record Follow(CoreId source, int target, HashRange range, long after, boolean mayWait) {}

    /**
     * Entries for the target to apply and log as they are.
     *
     * @param through the source's position to ask after next
     * @param caughtUp whether the target was near enough to the end of the source's log to cut over
     */
    public record Followed(List<Entry> entries, long through, boolean caughtUp) {}

    /** Asks for the committed log after a position, for a follower in another cluster. */
    public record ReadChanges(long after, int maxBytes, CoreId core) {
        /** Before every log, so the answer only tells where this one ends. */
        public static final long SKIP_ALL = -1;
    }

    /** The log up to {@code through}. If that part is gone, it is {@code skipped}, and the answer has no entries. */
    public record Changes(List<Entry> entries, long through, long bytesLeft, boolean skipped) {}
}
