package io.cleave.node.storage.ledger;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.hash.HashRange;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A shard's highest sequence number, its place in its sources' logs, its recent answers and its recent deletes. Applying
 * a run of entries that it has partly seen gives the same ledger as applying each once. Any thread may call it.
 */
public final class Ledger {
    /** How long a retry is recognised. Coordinators give up well before. */
    public static final Duration RECEIPT_LIFE = Duration.ofMinutes(10);
    /** How long a deleted document's version counts, as Elasticsearch's {@code index.gc_deletes}. */
    static final Duration TOMBSTONE_LIFE = Duration.ofMinutes(1);
    /** Keeps a mass delete from filling the heap. The oldest go first. */
    static final int MAX_TOMBSTONES = 50_000;

    public static final Codec<Ledger> CODEC = new Codec<>((out, ledger) -> ledger.write(out), Ledger::read);

    private record Tombstone(Stamp stamp, long timeMillis) {}

    private final Map<Integer, Long> cursors = new TreeMap<>();
    private final Set<Integer> sealedSources = new TreeSet<>();
    // Both in the order of their last change, which is about the order in which they expire.
    private final SequencedMap<Long, Receipt> receipts = new LinkedHashMap<>();
    private final SequencedMap<Key, Tombstone> tombstones = new LinkedHashMap<>();
    private long highestSeqNo = -1;
    private boolean sealed;

    public synchronized void apply(Entry entry) {
        switch (entry) {
            case Entry.Opening _, Entry.Begun _ -> {}
            case Entry.Seal() -> sealed = true;
            case Entry.SourceSealed(int source, long sourceSeqNo) -> {
                sealedSources.add(source);
                highestSeqNo = Math.max(highestSeqNo, sourceSeqNo);
            }
            case Entry.Writes writes -> apply(writes);
        }
    }

    private void apply(Entry.Writes writes) {

        for (Change change : writes.changes()) {

            highestSeqNo = Math.max(highestSeqNo, change.stamp().seqNo());
            if (change.source() == null) {
                tombstones.putLast(change.key(), new Tombstone(change.stamp(), writes.timeMillis()));
            } else if (!tombstones.isEmpty()) {
                tombstones.remove(change.key());
            }
        }
        List<AppliedWrite> outcomes =
                writes.changes().stream().map(Change::outcome).toList();
        keep(writes.id().session(), Receipt.of(writes.id().sequence(), writes.timeMillis(), outcomes));
        if (writes.origin() != null) {
            cursors.merge(writes.origin().source(), writes.origin().position(), Math::max);
        }
        forgetOld(writes.timeMillis());
    }

    private void keep(long session, Receipt receipt) {
        Receipt known = receipts.get(session);
        receipts.putLast(session, known == null ? receipt : known.and(receipt));
    }

    public synchronized void forgetOld(long nowMillis) {
        expire(receipts, Receipt::timeMillis, nowMillis - RECEIPT_LIFE.toMillis());
        expire(tombstones, Tombstone::timeMillis, nowMillis - TOMBSTONE_LIFE.toMillis());
        while (tombstones.size() > MAX_TOMBSTONES) {
            tombstones.pollFirstEntry();
        }
    }

    public synchronized boolean remembersWrites() {
        return !receipts.isEmpty() || !tombstones.isEmpty();
    }

    private static <V> void expire(SequencedMap<?, V> oldestFirst, ToLongFunction<V> time, long beforeMillis) {
        while (!oldestFirst.isEmpty()
                && time.applyAsLong(oldestFirst.firstEntry().getValue()) < beforeMillis) {
            oldestFirst.pollFirstEntry();
        }
    }

    /** Takes over what a source knew at the position that this shard starts to follow it from. */
    public synchronized void inherit(Ledger source, Entry.Cursor from, HashRange range) {
        Ledger theirs = source.copy();
        cursors.put(from.source(), from.position());
        highestSeqNo = Math.max(highestSeqNo, theirs.highestSeqNo);
        theirs.receipts.forEach(this::keep);
        theirs.tombstones.keySet().removeIf(key -> !key.isIn(range));
        tombstones.putAll(theirs.tombstones);
    }

    /** The ledger of a shard that is known only by its highest sequence number. */
    public static Ledger upTo(long highestSeqNo) {
        Ledger ledger = new Ledger();
        ledger.highestSeqNo = highestSeqNo;
        return ledger;
    }

    public synchronized Ledger copy() {
        Ledger copy = new Ledger();
        copy.cursors.putAll(cursors);
        copy.sealedSources.addAll(sealedSources);
        copy.receipts.putAll(receipts);
        copy.tombstones.putAll(tombstones);
        copy.highestSeqNo = highestSeqNo;
        copy.sealed = sealed;
        return copy;
    }

    public synchronized long highestSeqNo() {
        return highestSeqNo;
    }

    public synchronized boolean isSealed() {
        return sealed;
    }

    public synchronized boolean holdsSealsOf(List<Integer> sources) {
        return sealedSources.containsAll(sources);
    }

    /** The last position of the source's log that this shard is known to hold. */
    public synchronized long cursor(int source) {
        Long position = cursors.get(source);
        if (position == null) {
            throw new IllegalStateException("this core was not built from shard " + source);
        }
        return position;
    }

    public synchronized @Nullable Receipt receipt(long session) {
        return receipts.get(session);
    }

    /** The stamp of the delete that removed this document, if that was recent. */
    public synchronized @Nullable Stamp deletion(Key key, long nowMillis) {
        Tombstone tombstone = tombstones.isEmpty() ? null : tombstones.get(key);
        return tombstone != null && nowMillis - tombstone.timeMillis <= TOMBSTONE_LIFE.toMillis()
                ? tombstone.stamp
                : null;
    }

    private synchronized void write(WireWriter out) {
        out.writeNumber(highestSeqNo)
                .writeBoolean(sealed)
                .writeList(sealedSources, (each, source) -> each.writeNumber(source));
        out.writeList(
                cursors.entrySet(),
                (each, cursor) -> each.writeNumber(cursor.getKey()).writeNumber(cursor.getValue()));
        out.writeList(
                receipts.entrySet(),
                (each, receipt) -> Receipt.CODEC.write(each.writeLong(receipt.getKey()), receipt.getValue()));
        out.writeList(tombstones.entrySet(), (each, tombstone) -> {
            Key.CODEC.write(each, tombstone.getKey());
            Stamp.CODEC.write(each, tombstone.getValue().stamp);
            each.writeNumber(tombstone.getValue().timeMillis);
        });
    }

    private static Ledger read(WireReader in) {
        Ledger ledger = new Ledger();
        ledger.highestSeqNo = in.readNumber();
        ledger.sealed = in.readBoolean();
        ledger.sealedSources.addAll(in.readList(WireReader::readIntNumber));
        for (int count = in.readIntNumber(); count > 0; count--) {
            ledger.cursors.put(in.readIntNumber(), in.readNumber());
        }
        for (int count = in.readIntNumber(); count > 0; count--) {
            ledger.receipts.put(in.readLong(), Receipt.CODEC.read(in));
        }
        for (int count = in.readIntNumber(); count > 0; count--) {
            ledger.tombstones.put(Key.CODEC.read(in), new Tombstone(Stamp.CODEC.read(in), in.readNumber()));
        }
        return ledger;
    }
}
