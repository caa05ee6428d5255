package io.cleave.model.control;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.text.Glob;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a separate collection with another's documents, as {@code _split}, {@code _shrink} and {@code _clone} do. The
 * answer says whether the copy is published by now, and comes within {@link #WAIT}. Asking again goes on waiting.
 *
 * @param id that of the new collection, and of the operation that makes it
 * @param kind what the history of operations calls it
 * @param replicas null for as many as the source has
 */
public record CopyRequest(
        String id,
        String kind,
        String requester,
        String sourceId,
        String name,
        int shards,
        @Nullable Integer replicas,
        Adjustments adjustments) {
    public static final String PATH = "/internal/copy";
    public static final Duration WAIT = Duration.ofSeconds(2);

    /**
     * How the copy differs from its source.
     *
     * @param resets the names or patterns of the settings that go back to their defaults
     */
    public record Adjustments(Map<String, Object> settings, List<String> resets, Map<String, AliasOptions> aliases) {
        public static final Adjustments NONE = new Adjustments(Map.of(), List.of(), Map.of());

        public Definition appliedTo(Definition inherited) {
            Map<String, Object> changed = new TreeMap<>(inherited.settings());
            changed.keySet().removeIf(name -> Glob.matchesAny(resets, name));
            changed.putAll(settings);
            return new Definition(inherited.version(), inherited.replicas(), changed, inherited.mapping(), aliases);
        }
    }
}
