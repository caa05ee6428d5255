package io.cleave.model.topology;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Map;

/**
 * The levels that a process speaks. A <em>level</em> fixes what is sent between processes, and what they may store. A
 * cluster keeps to one, which it raises only when it is told to, so that until then each process can be rolled back.
 */
public record Levels(int lowest, int highest) {
    public static final Levels OWN = new Levels(Release.lowestLevel(), Release.highestLevel());

    /** The entry of the topology that holds the cluster's level. A cluster without one is at the first. */
    public static final String ENTRY = "level";

    static final Levels FIRST = new Levels(1, 1);

    public static int of(Topology topology) {
        return topology.entries().getOrDefault(ENTRY, Map.of()).get(ENTRY) instanceof Number level
                ? level.intValue()
                : FIRST.lowest;
    }

    /** Reads what {@link #toString} wrote. */
    public static Levels parse(String text, String process) {
        if (!text.matches("[0-9]{1,6}-[0-9]{1,6}")) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "%s names no levels that it speaks, so its release is too old to join this cluster; upgrade it"
                            .formatted(process));
        }
        int dash = text.indexOf('-');
        return new Levels(Integer.parseInt(text.substring(0, dash)), Integer.parseInt(text.substring(dash + 1)));
    }

    /** Refuses a feature that the cluster's level does not have. */
    public static void require(Topology topology, int level, String feature) {
        if (of(topology) < level) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "%s needs level %d, and the cluster is at level %d; upgrade every process, and then call action=FINALIZE_UPGRADE"
                            .formatted(feature, level, of(topology)));
        }
    }

    /** Refuses a process with these levels if it cannot take part in the cluster. One that is only being founded takes any. */
    public void requireLevelOf(Topology topology, String process) {
        int level = of(topology);
        if (topology.version() > 1 && (level < lowest || level > highest)) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "%s speaks levels %s, and the cluster is at level %d; %s"
                            .formatted(
                                    process,
                                    this,
                                    level,
                                    level > highest
                                            ? "run a newer release there"
                                            : "run an older release there, and call action=FINALIZE_UPGRADE before this one"));
        }
    }

    public boolean overlaps(Levels other) {
        return lowest <= other.highest && other.lowest <= highest;
    }

    @Override
    public String toString() {
        return lowest + "-" + highest;
    }
}
