package io.cleave.control.decision;

import io.cleave.control.placement.Refusal;
import io.cleave.control.state.Draft;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Topology;
import java.util.List;

/** Sets and raises the cluster's level. */
public final class Upgrades {
    private Upgrades() {}

    static void startNewCluster(Draft draft) {
        if (draft.topology().version() == Topology.founding("").version()) {
            draft.putInEntry(Levels.ENTRY, Levels.ENTRY, Levels.OWN.highest());
        }
    }

    /** Raises the level to this release's, and returns it. A node that is away counts, since it could never return. */
    public static int finish(Draft draft) {
        int level = Levels.OWN.highest();
        List<String> behind = draft.topology().nodes().values().stream()
                .filter(node -> node.levels().highest() < level)
                .map(node -> "%s (%s)".formatted(node.name(), node.levels()))
                .toList();
        if (!behind.isEmpty()) {
            throw Refusal.of("these nodes do not speak level %d yet: %s; upgrade each, or remove it with DELETENODE"
                    .formatted(level, String.join(", ", behind)));
        }
        draft.putInEntry(Levels.ENTRY, Levels.ENTRY, level);
        return level;
    }
}
