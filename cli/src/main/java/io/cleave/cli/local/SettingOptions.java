package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options of {@code up} that become Spring properties. */
final class SettingOptions {
    @Option(names = "--zone", paramLabel = "NODE=ZONE", description = "A node's zone. Default: a, b and c in turn")
    Map<String, String> zones = new LinkedHashMap<>();

    @Option(
            names = "--roles",
            paramLabel = "NODE=ROLES",
            description = "A node's roles, with commas between them; nothing after = means none.")
    Map<String, String> roles = new LinkedHashMap<>();

    @Option(names = "--attribute", paramLabel = "NODE:NAME=VALUE", description = "An attribute of a node.")
    Map<String, String> attributes = new LinkedHashMap<>();

    @Option(
            names = "--set",
            paramLabel = "TARGET:NAME=VALUE",
            description = "A Spring property of all, nodes, control-planes, or one process such as node-2.")
    Map<String, String> set = new LinkedHashMap<>();

    @Option(names = "--unset", paramLabel = "TARGET:NAME", description = "Forgets a property.")
    List<String> unset = new ArrayList<>();

    Settings appliedTo(Settings remembered) {
        Map<String, String> all = new LinkedHashMap<>(set);
        zones.forEach((node, zone) -> all.put(node("--zone", node) + ":cleave.node.zone", zone));
        roles.forEach((node, list) -> all.put(node("--roles", node) + ":cleave.node.roles", list));
        attributes.forEach((key, value) -> {
            String[] parts = key.split(":", 2);
            if (parts.length < 2) {
                throw new CommandException("--attribute takes NODE:NAME=VALUE, such as node-2:disk=ssd");
            }
            all.put(node("--attribute", parts[0]) + ":cleave.node.attributes." + parts[1], value);
        });
        return remembered.changed(all, unset);
    }

    private static String node(String option, String name) {
        if (!name.matches("nodes|node-[1-9]\\d*")) {
            throw new CommandException("%s needs a node such as node-2, not %s".formatted(option, name));
        }
        return name;
    }
}
