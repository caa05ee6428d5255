package io.cleave.control.placement;

import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.units.ByteSize;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a collection's settings say of where its cores may go, how large they may grow, and when lost ones are remade. */
public record Policy(
        AllocationStrategy strategy,
        int coresPerNode,
        List<NodeFilter> filters,
        Optional<Long> sizeCap,
        Duration repairDelay,
        boolean followsLoad) {
    private static final String REPAIR_DELAY = "index.unassigned.node_left.delayed_timeout";
    public static final String FOLLOWS_LOAD = "index.autopilot.load";
    static final String SIZE_CAP = "index.size_cap";
    static final String PREFIX = "index.routing.allocation.";
    static final String STRATEGY = PREFIX + "strategy";
    static final String CORES_PER_NODE = PREFIX + "total_shards_per_node";

    /** Refuses a bad value by name. */
    public static Policy of(Definition definition) {
        Settings settings = new Settings(definition.settings());
        return new Policy(
                settings.text(STRATEGY)
                        .map(text -> AllocationStrategy.parse(STRATEGY, text))
                        .orElse(AllocationStrategy.BALANCED),
                settings.limit(CORES_PER_NODE, Integer.MAX_VALUE),
                NodeFilter.allIn(settings),
                settings.text(SIZE_CAP).map(text -> sizeCap(SIZE_CAP, text)),
                repairDelay(settings.text(REPAIR_DELAY).orElse("1m")),
                settings.choice(FOLLOWS_LOAD, "false", "true").equals("true"));
    }

    /** With another ranking for one plan. A node for each core is a rule, and stays. */
    Policy preferring(AllocationStrategy other) {
        return strategy == AllocationStrategy.UNUSED
                ? this
                : new Policy(other, coresPerNode, filters, sizeCap, repairDelay, followsLoad);
    }

    private static Duration repairDelay(String text) {
        Duration delay = TimeValue.parse(text, REPAIR_DELAY);
        if (delay.isNegative()) {
            throw Refusal.of("[%s] must not be negative".formatted(REPAIR_DELAY));
        }
        return delay;
    }

    /** The collection, set to remember a strategy that a request named. */
    public static DocumentCollection remember(DocumentCollection collection, @Nullable AllocationStrategy strategy) {
        Definition old = collection.definition();
        if (strategy == null || strategy == of(old).strategy()) {
            return collection;
        }
        Map<String, Object> settings = new HashMap<>(old.settings());
        settings.put(STRATEGY, strategy.label());
        return collection.withDefinition(old.withSettings(old.replicas(), settings));
    }

    /** A size cap in bytes, or a refusal that names the setting or parameter. */
    public static long sizeCap(String name, String text) {
        long bytes = ByteSize.parse(text, name);
        if (bytes == 0) {
            throw Refusal.of("[%s] must be above zero".formatted(name));
        }
        return bytes;
    }
}
