package io.cleave.node.coordination.status;

import io.cleave.model.topology.CoreId;
import io.cleave.node.cluster.topology.Topologies;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Counts the work of each of this node's cores while the core exists, and that of the whole node. */
@Component
public final class WorkCounters {
    private final Map<CoreId, Counters> byCore = new ConcurrentHashMap<>();
    private final Counters total = new Counters();

    private static final class Counters {
        private static final List<Work.Kind> KINDS = List.of(Work.Kind.values());
        /** A count and a time for each kind. */
        private final AtomicLongArray values = new AtomicLongArray(2 * KINDS.size());

        @SuppressWarnings("EnumOrdinal") // The array never leaves the process.
        private static int place(Work.Kind kind) {
            return 2 * kind.ordinal();
        }

        void add(Work.Kind kind, long count, long nanos) {
            values.addAndGet(place(kind), count);
            values.addAndGet(place(kind) + 1, nanos);
        }

        Work read() {
            return new Work(KINDS.stream()
                    .filter(kind -> values.get(place(kind)) > 0)
                    .collect(Collectors.toMap(
                            kind -> kind,
                            kind -> new Work.Tally(values.get(place(kind)), values.get(place(kind) + 1)))));
        }
    }

    public WorkCounters(Topologies topologies) {
        topologies.onChange(topology -> byCore.keySet().removeIf(core -> topology.shard(core) == null));
    }

    public void add(CoreId core, Work.Kind kind, long count, long nanos) {
        Counters own = byCore.get(core);
        (own != null ? own : byCore.computeIfAbsent(core, _ -> new Counters())).add(kind, count, nanos);
        total.add(kind, count, nanos);
    }

    Work of(CoreId core) {
        Counters own = byCore.get(core);
        return own == null ? Work.NONE : own.read();
    }

    Work total() {
        return total.read();
    }
}
