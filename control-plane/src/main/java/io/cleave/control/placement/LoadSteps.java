package io.cleave.control.placement;

import io.cleave.model.load.Effort;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes' load as a count for an allocation's prices, and how it rises with each new core. */
final class LoadSteps {
    /** The steps that one new core adds. A smaller difference between nodes is noise, and lesser aims decide. */
    private static final int PER_CORE = 4;

    private static final int MOST = 4000;

    private final Map<String, Long> staying;
    private final double microsPerCore;
    private final double microsPerLead;

    /**
     * Starts from the load that stays.
     *
     * @param replaced the shards whose load the new cores take over
     */
    LoadSteps(
            PlanInput survey,
            @Nullable DocumentCollection collection,
            List<Shard> replaced,
            List<MissingCopies> demands) {
        MeasuredLoad load = survey.usage().load();
        staying = load.expectedIn(survey.topology());
        Effort moved = Effort.NONE;
        if (collection != null) {
            load.expectedOn(collection, replaced.stream())
                    .forEach((node, micros) -> staying.merge(node, -micros, Long::sum));
            moved = replaced.stream().map(shard -> load.of(collection, shard)).reduce(Effort.NONE, Effort::plus);
        }
        int cores = Math.max(1, demands.stream().mapToInt(MissingCopies::wanted).sum());
        // A core whose load is not known yet is taken for an ordinary one, or all would go to the idlest node.
        double ordinary = (double) load.totalMicros()
                / Math.max(
                        1,
                        survey.topology().nodes().keySet().stream()
                                .mapToInt(survey.load()::cores)
                                .sum());
        microsPerCore = Math.max(1, moved.micros() > 0 ? (double) moved.micros() / cores : ordinary);
        microsPerLead = (double) moved.primaryMicros() / Math.max(1, demands.size());
    }

    /** With this many new cores. */
    int on(String node, int added) {
        return steps((double) staying.getOrDefault(node, 0L) + added * microsPerCore);
    }

    /** With the lead of this many new shards. */
    int leading(String node, int led) {
        return microsPerLead == 0 ? 0 : steps((double) staying.getOrDefault(node, 0L) + led * microsPerLead);
    }

    private int steps(double micros) {
        return Math.clamp(Math.round(micros * PER_CORE / microsPerCore), 0, MOST);
    }
}
