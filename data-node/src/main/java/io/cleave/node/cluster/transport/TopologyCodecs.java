package io.cleave.node.cluster.transport;

import io.cleave.engine.support.wire.Codec;
import io.cleave.model.topology.CoreId;

/** How messages name the parts of a topology. */
public final class TopologyCodecs {
    public static final Codec<CoreId> CORE = new Codec<>(
            (out, core) -> out.writeString(core.collectionId()).writeNumber(core.shard()),
            in -> new CoreId(in.readString(), in.readIntNumber()));

    private TopologyCodecs() {}
}
