package io.cleave.node.coordination.catalog;

import io.cleave.model.definition.SettingKey;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.RateLimit;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.remote.RemoteSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of the whole cluster, as its topology holds them. */
public final class ClusterSettings {
    public static final SettingKey<Boolean> DESTRUCTIVE_REQUIRES_NAME =
            SettingKey.flag("action.destructive_requires_name", true);
    private static final SettingKey<String> AUTO_CREATE = SettingKey.text("action.auto_create_index", "true");
    public static final SettingKey<Long> SHARD_LIMIT =
            SettingKey.number("action.search.shard_count.limit", Integer.MAX_VALUE, 1, Long.MAX_VALUE);
    static final SettingKey<Boolean> BUILT_IN_TEMPLATES = SettingKey.flag("stack.templates.enabled", true);
    public static final SettingKey<Duration> SNAPSHOT_INTERVAL = SettingKey.time("slm.minimum_interval", "15m");

    public static final String ENTRY = Entries.CLUSTER_SETTINGS;
    public static final Map<String, Object> DEFAULTS =
            SettingKey.defaults(DESTRUCTIVE_REQUIRES_NAME, AUTO_CREATE, BUILT_IN_TEMPLATES);
    public static final List<Setting> RULES = List.of(
            Setting.of(DESTRUCTIVE_REQUIRES_NAME),
            Setting.of(AUTO_CREATE),
            Setting.of(SNAPSHOT_INTERVAL),
            Setting.of(BUILT_IN_TEMPLATES),
            // These are checked as a whole, once a change has been applied.
            Setting.any(RemoteSettings.PREFIX + "*"),
            Setting.of(SHARD_LIMIT),
            // The control plane checks these.
            Setting.any(RateLimit.COPYING.setting()),
            Setting.any(RateLimit.SETTLING.setting()),
            Setting.any("cluster.autopilot.enabled"),
            Setting.any("cluster.autopilot.load.min_busy"),
            Setting.any("cluster.autopilot.load.cool_down"),
            Setting.any("cluster.routing.allocation.enable"),
            Setting.any("cluster.routing.rebalance.enable"),
            Setting.any("cluster.routing.allocation.cluster_concurrent_rebalance"),
            Setting.any("cluster.routing.allocation.disk.watermark.low"),
            Setting.any("cluster.routing.allocation.disk.watermark.high"));

    private ClusterSettings() {}

    public static boolean destructiveRequiresName(Topology topology) {
        return DESTRUCTIVE_REQUIRES_NAME.in(Entries.clusterSettings(topology));
    }

    /** A template that says so decides, and otherwise the cluster setting. */
    public static boolean mayCreateOnWrite(Topology topology, String name) {
        return Template.forName(topology, name)
                .map(Template::allowsAutoCreate)
                .orElseGet(() -> isAllowedBySetting(topology, name));
    }

    /** The setting is true, false, or patterns with a plus or a minus, of which the first that matches decides. */
    private static boolean isAllowedBySetting(Topology topology, String name) {
        String rules = AUTO_CREATE.in(Entries.clusterSettings(topology));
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

    public static Map<String, Object> stored(Topology topology, String key) {
        return topology.entries().getOrDefault(key, Map.of());
    }
}
