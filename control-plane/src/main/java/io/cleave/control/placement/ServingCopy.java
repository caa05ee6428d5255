package io.cleave.control.placement;

import io.cleave.model.control.CopyRequest;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.lifecycle.Ageing;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A separate collection to be made from another's documents.
 *
 * @param replicas null for as many as the source has
 * @param nodes the only nodes on which it may be built; empty for any
 * @param adjustments null if it differs from its source only as every copy does
 */
public record ServingCopy(
        String id,
        String name,
        int shards,
        @Nullable Integer replicas,
        List<String> nodes,
        CopyRequest.@Nullable Adjustments adjustments) {
    private static final int MAX_NAME_BYTES = 240;
    private static final Pattern NAME = Pattern.compile("(?![_+-]|\\.\\.?$)[^\\\\/*?\"<>|, #:\\p{Cc}]+");

    public ServingCopy(String id, String name, int shards, @Nullable Integer replicas, List<String> nodes) {
        this(id, name, shards, replicas, nodes, null);
    }

    public ServingCopy {
        if (!NAME.matcher(name).matches()
                || !name.equals(name.toLowerCase(Locale.ROOT))
                || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw Refusal.of(
                    "[dest_collection] must be a valid collection name, in lower case and of at most %d bytes, not [%s]"
                            .formatted(MAX_NAME_BYTES, name));
        }
    }

    /**
     * What the copy is published with. It has the source's schema, and the other settings and the aliases of the collection
     * that it replaces. If it replaces none, it has the source's settings, without those that say where, under which name and
     * for how long the source itself lives.
     */
    public Definition definition(
            Definition source, @Nullable Definition incumbent, @Nullable AllocationStrategy strategy) {
        Definition own = incumbent == null
                ? Objects.requireNonNullElse(adjustments, CopyRequest.Adjustments.NONE)
                        .appliedTo(inherited(source))
                : incumbent.withSchemaOf(source);
        Map<String, Object> settings = new HashMap<>(own.settings());
        if (strategy != null) {
            settings.put(Policy.STRATEGY, strategy.label());
        }
        return new Definition(
                source.version(),
                Objects.requireNonNullElse(replicas, own.replicas()),
                settings,
                own.mapping(),
                own.aliases());
    }

    private static Definition inherited(Definition source) {
        Map<String, Object> settings = Ageing.withoutLifecycle(source.settings());
        settings.keySet()
                .removeIf(setting -> setting.startsWith(Policy.PREFIX)
                        || setting.equals(Policy.SIZE_CAP)
                        || setting.equals(CollectionSettings.CLOSED.name())
                        || setting.equals(Definition.PROVIDED_NAME));
        return new Definition(source.version(), source.replicas(), settings, source.mapping(), Map.of());
    }

    /** What the copy has while it is made: no aliases, and a filter that holds it to its nodes until then. */
    Definition staged(Definition published, PlanInput survey) {
        Map<String, Object> settings = new HashMap<>(published.settings());
        if (!nodes.isEmpty()) {
            requireAllowed(Policy.of(published), survey);
            settings.keySet().removeIf(setting -> setting.startsWith(Policy.PREFIX + "include."));
            settings.put(Policy.PREFIX + "include._name", String.join(",", nodes));
        }
        return new Definition(published.version(), published.replicas(), settings, published.mapping(), Map.of());
    }

    /** The autopilot would move the copy straight off a node that its own filters bar. */
    private void requireAllowed(Policy policy, PlanInput survey) {
        nodes.stream()
                .filter(survey.topology().nodes()::containsKey)
                .forEach(node -> PlacementRule.NODE_FILTER
                        .objection(
                                new CandidateCore(survey, survey.settings(), policy, survey.node(node), Set.of(), 0, 0))
                        .ifPresent(reason -> {
                            throw Refusal.of("[dest_nodes] has %s, which the settings of [%s] bar: %s"
                                    .formatted(node, name, reason));
                        }));
    }
}
