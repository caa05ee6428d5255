package io.cleave.node.storage.ledger;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.hash.HashRange;
import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The body of one log entry. The log's format version covers its encoding. */
public sealed interface Entry {
    Codec<Entry> CODEC = new Codec<>(Entry::write, Entry::read);

    /** A primary's first entry. Once it is committed, every in-sync copy has dropped any tail that differs. */
    record Opening() implements Entry {}

    /**
     * What one request did to this shard.
     *
     * @param timeMillis when, by the wall clock of the primary that took it; it only decides when it may be forgotten
     * @param origin where it stands in a source's log, if this shard has it from there
     */
    record Writes(
            WriteId id,
            long timeMillis,
            long mappingVersion,
            List<Change> changes,
            @Nullable Cursor origin) implements Entry {
        /** The part that a shard with this range takes from its source. */
        public Writes within(HashRange range, Cursor origin) {
            List<Change> kept =
                    changes.stream().filter(change -> change.key().isIn(range)).toList();
            return new Writes(id, timeMillis, mappingVersion, kept, origin);
        }
    }

    /** Near the start of a log: the places in its sources' logs from which this one holds all writes to its range. */
    record Begun(List<Cursor> from) implements Entry {}

    /** A retired shard's last word: no write follows. */
    record Seal() implements Entry {}

    /** This shard now holds all that the source ever took, and numbers its own writes above the source's. */
    record SourceSealed(int source, long highestSeqNo) implements Entry {}

    /** A position in the log of a source shard. */
    record Cursor(int source, long position) {
        public static final Codec<Cursor> CODEC = new Codec<>(
                (out, cursor) -> out.writeNumber(cursor.source).writeNumber(cursor.position),
                in -> new Cursor(in.readIntNumber(), in.readNumber()));
    }

    static Entry fromBytes(BytesRef body) {
        return read(new WireReader(body));
    }

    default BytesRef toBytes() {
        WireWriter out = new WireWriter();
        write(out, this);
        return out.toBytes();
    }

    private static void write(WireWriter out, Entry entry) {
        switch (entry) {
            case Opening() -> out.writeByte('O');
            case Begun(List<Cursor> from) -> out.writeByte('B').writeList(from, Cursor.CODEC::write);
            case Seal() -> out.writeByte('S');
            case SourceSealed(int source, long highestSeqNo) ->
                out.writeByte('F').writeNumber(source).writeNumber(highestSeqNo);
            case Writes writes -> {
                out.reserve(writes.changes.stream().mapToInt(Change::weight).sum());
                WriteId.CODEC.write(out.writeByte('W'), writes.id);
                out.writeNumber(writes.timeMillis)
                        .writeNumber(writes.mappingVersion)
                        .writeList(writes.changes, Change.CODEC::write)
                        .writeOptional(writes.origin, Cursor.CODEC::write);
            }
        }
    }

    private static Entry read(WireReader in) {
        byte kind = in.readByte();
        return switch (kind) {
            case 'O' -> new Opening();
            case 'B' -> new Begun(in.readList(Cursor.CODEC::read));
            case 'S' -> new Seal();
            case 'F' -> new SourceSealed(in.readIntNumber(), in.readNumber());
            case 'W' ->
                new Writes(
                        WriteId.CODEC.read(in),
                        in.readNumber(),
                        in.readNumber(),
                        in.readList(Change.CODEC::read),
                        in.readOptional(Cursor.CODEC::read));
            default -> throw new IllegalArgumentException("unknown kind of log entry: " + kind);
        };
    }
}
