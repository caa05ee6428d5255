package io.cleave.node.coordination.routing;

import io.cleave.engine.support.wire.Codec;
import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.transport.TopologyCodecs;
import java.util.List;

/** One shard's share of a request. */
record ShardItems<I>(CoreId core, List<I> items) {
    static <I> Codec<ShardItems<I>> codec(Codec<I> item) {
        return new Codec<>(
                (out, shard) -> {
                    TopologyCodecs.CORE.write(out, shard.core);
                    out.writeList(shard.items, item::write);
                },
                in -> new ShardItems<>(TopologyCodecs.CORE.read(in), in.readList(item::read)));
    }
}
