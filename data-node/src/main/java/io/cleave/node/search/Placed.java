package io.cleave.node.search;

import io.cleave.node.wire.Codec;

/** A part, and the node that has it. */
record Placed(String node, Part part) {
    static final Codec<Placed> CODEC = new Codec<>(
            (out, placed) -> Part.CODEC.write(out.writeString(placed.node), placed.part),
            in -> new Placed(in.readString(), Part.CODEC.read(in)));
}
