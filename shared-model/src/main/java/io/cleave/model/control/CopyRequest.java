package io.cleave.model.control;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.SettingsChange;
import java.time.Duration;
import java.util.Map;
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

    /** How the copy differs from its source. */
    public record Adjustments(SettingsChange settings, Map<String, AliasOptions> aliases) {
        public static final Adjustments NONE = new Adjustments(SettingsChange.NONE, Map.of());

        public Definition appliedTo(Definition inherited) {
            return new Definition(
                    inherited.version(),
                    inherited.replicas(),
                    settings.appliedTo(inherited.settings()),
                    inherited.mapping(),
                    aliases);
        }
    }
}
