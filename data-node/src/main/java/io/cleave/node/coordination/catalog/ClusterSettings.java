package io.cleave.node.coordination.catalog;

import io.cleave.model.text.Glob;
import io.cleave.model.topology.RateLimit;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.remote.RemoteSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of the whole cluster, as its topology holds them. */
public final class ClusterSettings {
    public static final String DESTRUCTIVE_REQUIRES_NAME = "action.destructive_requires_name";

    private static final String AUTO_CREATE = "action.auto_create_index";
    public static final String ENTRY = RateLimit.SETTINGS_ENTRY;
    public static final Map<String, Object> DEFAULTS = Map.of(DESTRUCTIVE_REQUIRES_NAME, "true", AUTO_CREATE, "true");
    public static final List<Setting> RULES = List.of(
            Setting.flag(DESTRUCTIVE_REQUIRES_NAME),
            Setting.any(AUTO_CREATE),
            // These are checked as a whole, once a change has been applied.
            Setting.any(RemoteSettings.PREFIX + "*"),
            Setting.number("action.search.shard_count.limit", 1, Long.MAX_VALUE),
            // The control plane checks these.
            Setting.any(RateLimit.COPYING.setting()),
            Setting.any(RateLimit.SETTLING.setting()),
            Setting.any("cluster.autopilot.enabled"),
            Setting.any("cluster.routing.allocation.enable"),
            Setting.any("cluster.routing.rebalance.enable"),
            Setting.any("cluster.routing.allocation.cluster_concurrent_rebalance"),
            Setting.any("cluster.routing.allocation.disk.watermark.low"),
            Setting.any("cluster.routing.allocation.disk.watermark.high"));

    private ClusterSettings() {}

    public static boolean destructiveRequiresName(Topology topology) {
        return value(topology, DESTRUCTIVE_REQUIRES_NAME).equals("true");
    }

    /** The setting is true, false, or patterns with a plus or a minus, of which the first that matches decides. */
    public static boolean mayCreateOnWrite(Topology topology, String name) {
        String rules = value(topology, AUTO_CREATE);
        if (rules.equals("true") || rules.equals("false")) {
            return rules.equals("true");
        }
        return Stream.of(rules.split(",", -1))
                .map(String::strip)
                .filter(rule -> Glob.matches(rule.replaceFirst("^[+-]", ""), name))
                .findFirst()
                .filter(rule -> !rule.startsWith("-"))
                .isPresent();
    }

    private static String value(Topology topology, String name) {
        return String.valueOf(stored(topology, ENTRY).getOrDefault(name, DEFAULTS.get(name)));
    }

    public static Map<String, Object> stored(Topology topology, String key) {
        return topology.entries().getOrDefault(key, Map.of());
    }
}
