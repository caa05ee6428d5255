package io.cleave.node.coordination.search;

import io.cleave.engine.search.run.Part;
import io.cleave.engine.support.wire.Codec;

/** A part, and the node that has it. */
record PlacedPart(String node, Part part) {
    static final Codec<PlacedPart> CODEC = new Codec<>(
            (out, placed) -> Part.CODEC.write(out.writeString(placed.node), placed.part),
            in -> new PlacedPart(in.readString(), Part.CODEC.read(in)));
}
