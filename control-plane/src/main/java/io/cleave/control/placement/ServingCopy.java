package io.cleave.control.placement;

import io.cleave.model.topology.Definition;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A separate collection to be made from another's documents.
 *
 * @param replicas null for as many as the source has
 * @param nodes the only nodes that may hold it; empty for any
 */
public record ServingCopy(
        String id, String name, int shards, @Nullable Integer replicas, List<String> nodes) {
    private static final int MAX_NAME_BYTES = 240;
    private static final Pattern NAME = Pattern.compile("(?![_+-]|\\.\\.?$)[^\\\\/*?\"<>|, #:\\p{Cc}]+");

    public ServingCopy {
        if (!NAME.matcher(name).matches()
                || !name.equals(name.toLowerCase(Locale.ROOT))
                || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw Refusal.of(
                    "[dest_collection] must be a valid collection name, in lower case and of at most %d bytes, not [%s]"
                            .formatted(MAX_NAME_BYTES, name));
        }
    }

    /** The source's, without its aliases and without what says where and how the source itself lives. */
    Definition definition(Definition source, @Nullable AllocationStrategy strategy) {
        Map<String, Object> settings = new HashMap<>(source.settings());
        settings.keySet().removeIf(setting -> setting.startsWith(Policy.PREFIX) || setting.equals(Policy.SIZE_CAP));
        if (!nodes.isEmpty()) {
            settings.put(Policy.PREFIX + "include._name", String.join(",", nodes));
        }
        if (strategy != null) {
            settings.put(Policy.STRATEGY, strategy.label());
        }
        return new Definition(
                source.version(),
                Objects.requireNonNullElse(replicas, source.replicas()),
                settings,
                source.mapping(),
                Map.of());
    }
}
