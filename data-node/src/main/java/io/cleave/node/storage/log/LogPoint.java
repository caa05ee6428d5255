package io.cleave.node.storage.log;

import io.cleave.engine.support.wire.Codec;

/** A position in a shard's log, with the epoch that wrote it. After an accepted loss, another epoch writes the same positions. */
public record LogPoint(long position, long epoch) {
    /** Before the first entry of any log. */
    public static final LogPoint START = new LogPoint(0, 0);

    public static final Codec<LogPoint> CODEC = new Codec<>(
            (out, point) -> out.writeLong(point.position).writeLong(point.epoch),
            in -> new LogPoint(in.readLong(), in.readLong()));
}
