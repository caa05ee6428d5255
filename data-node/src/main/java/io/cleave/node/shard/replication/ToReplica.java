package io.cleave.node.shard.replication;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.TopologyCodecs;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.folder.SegmentFile;
import io.cleave.node.storage.log.LogEntry;
import io.cleave.node.storage.log.LogShape;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a primary asks of a replica. A replica refuses each of these from an epoch older than one that it has met. */
public final class ToReplica {
    /** Gives the shape of the replica's log from its last commit on, or nothing if it has no data. */
    public static final Action<From, Optional<LogShape>> JOIN =
            Action.unmetered("replica/join", From.CODEC, LogShape.CODEC.optional());
    /** Has the replica promise not to lead for the length of a lease. Gives whether its disk has room. */
    public static final Action<From, Boolean> CONFIRM = Action.unmetered("replica/confirm", From.CODEC, Codec.BOOLEAN);

    /** Returns once the entries are on the replica's disk, and gives whether that has room for more. */
    public static final Action<Append, Boolean> APPEND = Action.unmetered(
            "replica/append",
            new Codec<>(
                    (out, append) -> append.from
                            .write(out)
                            .writeNumber(append.after)
                            .writeList(append.entries, LogEntry.CODEC::write),
                    in -> new Append(From.CODEC.read(in), in.readNumber(), in.readList(LogEntry.CODEC::read))),
            Codec.BOOLEAN);

    /** Returns once the replica searches the checkpoint. */
    public static final Action<Install, Boolean> INSTALL = Action.unmetered(
            "replica/install",
            new Codec<>(
                    (out, install) -> {
                        install.from
                                .write(out)
                                .writeLong(install.pin)
                                .writeNumber(install.sequence)
                                .writeNumber(install.position);
                        Manifest.CODEC.write(out, install.manifest);
                        out.writeOptional(install.restart, CommitMark.CODEC::write);
                    },
                    in -> new Install(
                            From.CODEC.read(in),
                            in.readLong(),
                            in.readNumber(),
                            in.readNumber(),
                            Manifest.CODEC.read(in),
                            in.readOptional(CommitMark.CODEC::read))),
            Codec.BOOLEAN);

    /** Copies a merged segment before any checkpoint needs it. */
    public static final Action<Prefetch, Boolean> PREFETCH = Action.unmetered(
            "replica/prefetch",
            new Codec<>(
                    (out, prefetch) -> prefetch.from
                            .write(out)
                            .writeLong(prefetch.pin)
                            .writeList(prefetch.files, SegmentFile.CODEC::write),
                    in -> new Prefetch(From.CODEC.read(in), in.readLong(), in.readList(SegmentFile.CODEC::read))),
            Codec.BOOLEAN);

    private ToReplica() {}

    /** The primary that speaks. */
    public record From(CoreId core, long epoch) {
        static final Codec<From> CODEC = new Codec<>(
                (out, from) -> from.write(out), in -> new From(TopologyCodecs.CORE.read(in), in.readLong()));

        WireWriter write(WireWriter out) {
            TopologyCodecs.CORE.write(out, core);
            return out.writeLong(epoch);
        }
    }

    /** The entries that follow a position up to which the two logs agree. */
    public record Append(From from, long after, List<LogEntry> entries) {}

    /** A pinned checkpoint. With {@code restart}, the replica drops its log and starts a new one from there. */
    public record Install(
            From from,
            long pin,
            long sequence,
            long position,
            Manifest manifest,
            @Nullable CommitMark restart) {}

    public record Prefetch(From from, long pin, List<SegmentFile> files) {}
}
