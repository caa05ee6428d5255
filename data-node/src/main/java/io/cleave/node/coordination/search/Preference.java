package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which shards and copies a search would like.
 *
 * @param routing the routing values whose shards are searched; none for all shards
 * @param session searches with the same one take the same copies while the layout lasts
 */
public record Preference(Set<String> routing, @Nullable String session) {
    public static final Preference ANY = new Preference(Set.of(), null);

    /** Reads the parameters {@code routing} and {@code preference}. */
    public static Preference parse(@Nullable String routing, @Nullable String preference) {
        boolean local = preference == null || preference.isEmpty() || preference.equals("_local");
        if (!local && requireNonNull(preference).startsWith("_")) {
            throw Options.illegal(
                    "the preference [%s] is not supported: use _local, or a string of your own".formatted(preference));
        }
        return new Preference(
                routing == null || routing.isEmpty() ? Set.of() : Set.copyOf(List.of(routing.split(",", -1))),
                local ? null : preference);
    }
}
