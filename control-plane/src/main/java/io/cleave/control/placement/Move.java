package io.cleave.control.placement;

import io.cleave.model.topology.Shard;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A core that goes from one node to another, or only the lead of its shard. A primary keeps its lead as it moves. */
public record Move(Kind kind, int shard, String from, String to) {
    public enum Kind {
        CORE,
        LEAD
    }

    public static Move core(int shard, String from, String to) {
        return new Move(Kind.CORE, shard, from, to);
    }

    static Move lead(int shard, String from, String to) {
        return new Move(Kind.LEAD, shard, from, to);
    }

    /** The shard as it will be once the move has ended. */
    Shard applyTo(Shard before) {
        if (kind == Kind.LEAD) {
            return before.inSync().contains(to) ? before.promote(to) : before;
        }
        Shard filled = before.withCopies(plus(before.copies(), to)).withInSync(plus(before.inSync(), to));
        return without(from, before.primary().equals(from) ? filled.promote(to) : filled);
    }

    public static Shard with(String node, Shard shard) {
        return shard.withCopies(plus(shard.copies(), node));
    }

    public static Shard without(String node, Shard shard) {
        return shard.withCopies(
                shard.copies().stream().filter(copy -> !copy.equals(node)).collect(Collectors.toSet()));
    }

    private static Set<String> plus(Set<String> nodes, String node) {
        return Stream.concat(nodes.stream(), Stream.of(node)).collect(Collectors.toSet());
    }
}
