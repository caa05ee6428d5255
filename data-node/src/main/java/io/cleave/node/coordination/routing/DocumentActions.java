package io.cleave.node.coordination.routing;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.TopologyCodecs;
import io.cleave.node.shard.primary.Batch;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.document.GetResult;
import io.cleave.node.storage.document.Visibility;
import io.cleave.node.storage.document.WriteResult;
import io.cleave.node.storage.ledger.WriteId;
import java.time.Duration;
import java.util.List;

/** What a coordinator asks of the primaries on one node. */
final class DocumentActions {
    private static final Codec<ShardItems<Batch.Item>> SHARD_WRITES =
            ShardItems.codec(new Codec<>(DocumentActions::writeItem, DocumentActions::readItem));
    private static final Codec<ShardItems<Key>> SHARD_KEYS = ShardItems.codec(Key.CODEC);

    /** Gives a result for each item, shard after shard. A shard that cannot take its items fails each of them. */
    static final Action<Writes, List<WriteResult>> WRITE = new Action<>(
            "documents/write",
            new Codec<>(DocumentActions::writeWrites, DocumentActions::readWrites),
            new Codec<>(DocumentActions::writeResult, DocumentActions::readResult).list(),
            Action.Metering.ALL_BUT_THE_ANSWER);

    /** Answers as {@link #WRITE} does. */
    static final Action<Gets, List<GetResult>> GET = new Action<>(
            "documents/get",
            new Codec<>(
                    (out, gets) -> out.writeNumber(gets.patience.toMillis()).writeList(gets.shards, SHARD_KEYS::write),
                    in -> new Gets(Duration.ofMillis(in.readNumber()), in.readList(SHARD_KEYS::read))),
            new Codec<GetResult>(
                            (out, result) -> out.writeOptional(result.found(), Found.CODEC::write)
                                    .writeOptional(result.failure(), Codec.FAILURE::write),
                            in -> new GetResult(
                                    in.readOptional(Found.CODEC::read), in.readOptional(Codec.FAILURE::read)))
                    .list());

    static final Action<Refresh, Boolean> REFRESH = new Action<>(
            "documents/refresh",
            new Codec<>(
                    (out, refresh) -> out.writeList(refresh.cores, TopologyCodecs.CORE::write)
                            .writeBoolean(refresh.flush)
                            .writeNumber(refresh.maxSegments),
                    in -> new Refresh(in.readList(TopologyCodecs.CORE::read), in.readBoolean(), in.readIntNumber())),
            Codec.BOOLEAN);

    private DocumentActions() {}

    record Writes(
            WriteId id,
            Batch.History history,
            Visibility visibility,
            Duration patience,
            List<ShardItems<Batch.Item>> shards) {
        /** About as many as it takes on the wire. */
        int bytes() {
            return shards.stream()
                    .flatMap(shard -> shard.items().stream())
                    .mapToInt(DocumentActions::weight)
                    .sum();
        }
    }

    record Gets(Duration patience, List<ShardItems<Key>> shards) {}

    /** With {@code flush}, also a commit, after merging down to {@code maxSegments} unless that is 0. */
    record Refresh(List<CoreId> cores, boolean flush, int maxSegments) {}

    private static void writeWrites(WireWriter out, Writes writes) {
        out.reserve(writes.bytes() + 256);
        WriteId.CODEC.write(out, writes.id);
        out.writeString(writes.history.name())
                .writeString(writes.visibility.name())
                .writeNumber(writes.patience.toMillis());
        out.writeList(writes.shards, SHARD_WRITES::write);
    }

    private static int weight(Batch.Item item) {
        return 24
                + item.key().id().length()
                + (item.routing() == null ? 0 : item.routing().length())
                + (item.source() == null ? 0 : item.source().length);
    }

    private static Writes readWrites(WireReader in) {
        return new Writes(
                WriteId.CODEC.read(in),
                Batch.History.valueOf(in.readString()),
                Visibility.valueOf(in.readString()),
                Duration.ofMillis(in.readNumber()),
                in.readList(SHARD_WRITES::read));
    }

    private static void writeItem(WireWriter out, Batch.Item item) {
        Key.CODEC.write(out.writeNumber(item.index()), item.key());
        out.writeBoolean(item.madeId())
                .writeOptional(item.routing(), WireWriter::writeString)
                .writeOptional(item.source(), WireWriter::writeBytes);
        writeCondition(out, item.condition());
    }

    private static void writeCondition(WireWriter out, Condition condition) {
        switch (condition) {
            case Condition.AsRead(Condition.Unchanged unchanged, int generation) ->
                writeCondition(out.writeByte('R').writeNumber(generation), unchanged);
            case Condition.AsChecked(long seqNo, Condition then) ->
                writeCondition(out.writeByte('K').writeLong(seqNo), then);
            case Condition.Followed(long run, Stamp stamp, boolean replacesAny) -> {
                Stamp.CODEC.write(out.writeByte('F').writeNumber(run), stamp);
                out.writeBoolean(replacesAny);
            }
            case Condition.Always() -> out.writeByte('A');
            case Condition.Absent() -> out.writeByte('C');
            case Condition.Unchanged(long seqNo, long term) ->
                out.writeByte('U').writeNumber(seqNo).writeNumber(term);
            case Condition.ExternalVersion(long version, boolean mayEqual) ->
                out.writeByte('V').writeNumber(version).writeBoolean(mayEqual);
        }
    }

    private static Batch.Item readItem(WireReader in) {
        return new Batch.Item(
                in.readIntNumber(),
                Key.CODEC.read(in),
                in.readBoolean(),
                in.readOptional(WireReader::readString),
                in.readOptional(WireReader::readBytes),
                readCondition(in));
    }

    private static Condition readCondition(WireReader in) {
        byte kind = in.readByte();
        return switch (kind) {
            case 'A' -> Condition.ALWAYS;
            case 'F' -> new Condition.Followed(in.readNumber(), Stamp.CODEC.read(in), in.readBoolean());
            case 'C' -> Condition.ABSENT;
            case 'U' -> new Condition.Unchanged(in.readNumber(), in.readNumber());
            case 'R' -> {
                int generation = in.readIntNumber();
                yield new Condition.AsRead((Condition.Unchanged) readCondition(in), generation);
            }
            case 'K' -> new Condition.AsChecked(in.readLong(), readCondition(in));
            case 'V' -> new Condition.ExternalVersion(in.readNumber(), in.readBoolean());
            default -> throw new IllegalArgumentException("unknown kind of condition: " + kind);
        };
    }

    private static void writeResult(WireWriter out, WriteResult result) {
        switch (result) {
            case WriteResult.Applied(String id, Stamp stamp, boolean existed, int copies) -> {
                Stamp.CODEC.write(out.writeBoolean(true).writeString(id), stamp);
                out.writeBoolean(existed).writeNumber(copies);
            }
            case WriteResult.Failed failed ->
                Codec.FAILURE.write(out.writeBoolean(false).writeString(failed.id()), failed.failure());
        }
    }

    private static WriteResult readResult(WireReader in) {
        return in.readBoolean()
                ? new WriteResult.Applied(in.readString(), Stamp.CODEC.read(in), in.readBoolean(), in.readIntNumber())
                : new WriteResult.Failed(in.readString(), Codec.FAILURE.read(in));
    }
}
