package io.cleave.node.storage.ledger;

import io.cleave.engine.support.wire.Codec;

/**
 * Names one request's writes, so that a retry is applied once.
 *
 * <p>A coordinator runs one request at a time in each of its sessions. A shard therefore remembers only each session's
 * latest request, and its memory grows with the number of requests in flight, not with their rate.
 */
public record WriteId(long session, long sequence) {
    public static final Codec<WriteId> CODEC = new Codec<>(
            (out, id) -> out.writeLong(id.session).writeNumber(id.sequence),
            in -> new WriteId(in.readLong(), in.readNumber()));
}
