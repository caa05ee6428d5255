package io.cleave.node.storage.ledger;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.apache.lucene.util.BytesRef;

/**
 * The writes of one request that a shard has applied.
 *
 * @param packed their outcomes, at about eight bytes each: they are kept for minutes, and read only by a retry
 */
public record Receipt(long sequence, long timeMillis, BytesRef packed) {
    static final Codec<Receipt> CODEC = new Codec<>(
            (out, receipt) -> out.writeNumber(receipt.sequence)
                    .writeNumber(receipt.timeMillis)
                    .writeBytes(receipt.packed),
            in -> new Receipt(in.readNumber(), in.readNumber(), BytesRef.deepCopyOf(in.readBytes())));

    static Receipt of(long sequence, long timeMillis, Collection<AppliedWrite> outcomes) {
        return new Receipt(
                sequence,
                timeMillis,
                new WireWriter(8 * outcomes.size())
                        .writeList(outcomes, AppliedWrite.CODEC::write)
                        .toBytes());
    }

    /** By item. */
    public Map<Integer, AppliedWrite> outcomes() {
        Map<Integer, AppliedWrite> outcomes = new TreeMap<>();
        new WireReader(packed)
                .readList(AppliedWrite.CODEC::read)
                .forEach(outcome -> outcomes.put(outcome.item(), outcome));
        return outcomes;
    }

    /** The receipt to keep of two for one session. One request can reach a shard in parts, through several sources. */
    Receipt and(Receipt other) {
        if (sequence != other.sequence) {
            return sequence > other.sequence ? this : other;
        }
        Map<Integer, AppliedWrite> both = outcomes();
        both.putAll(other.outcomes());
        return of(sequence, Math.max(timeMillis, other.timeMillis), both.values());
    }
}
