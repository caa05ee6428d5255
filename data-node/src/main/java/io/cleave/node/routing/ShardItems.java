package io.cleave.node.routing;

import io.cleave.model.topology.CoreId;
import io.cleave.node.wire.Codec;
import java.util.List;

/** One shard's share of a request. */
record ShardItems<I>(CoreId core, List<I> items) {
    static <I> Codec<ShardItems<I>> codec(Codec<I> item) {
        return new Codec<>(
                (out, shard) -> {
                    Codec.CORE.write(out, shard.core);
                    out.writeList(shard.items, item::write);
                },
                in -> new ShardItems<>(Codec.CORE.read(in), in.readList(item::read)));
    }
}
