package io.cleave.node.storage.ledger;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.support.wire.Codec;

/**
 * What an applied write answers, the first time and on each retry.
 *
 * @param item the write's index in its request
 * @param existed whether the document was there before
 */
public record AppliedWrite(int item, Stamp stamp, boolean existed) {
    public static final Codec<AppliedWrite> CODEC = new Codec<>(
            (out, outcome) ->
                    Stamp.CODEC.write(out.writeNumber(outcome.item).writeBoolean(outcome.existed), outcome.stamp),
            in -> {
                int item = in.readIntNumber();
                boolean existed = in.readBoolean();
                return new AppliedWrite(item, Stamp.CODEC.read(in), existed);
            });
}
