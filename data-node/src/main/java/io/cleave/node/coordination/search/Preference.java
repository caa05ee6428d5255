package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.json.Options;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which shards and copies a search would like.
 *
 * @param routing the routing values whose shards are searched; none for all shards
 * @param session searches with the same one take the same copies while the layout lasts
 * @param shardIds the only shards that are searched, as {@code _search_shards} numbers them; none for all shards
 */
public record Preference(Set<String> routing, @Nullable String session, Set<Integer> shardIds) {
    public static final Preference ANY = new Preference(Set.of(), null);

    private static final Pattern SHARDS = Pattern.compile("_shards:([\\d,]+)(?:\\|(.*))?");

    public Preference(Set<String> routing, @Nullable String session) {
        this(routing, session, Set.of());
    }

    /** Reads the parameters {@code routing} and {@code preference}. */
    public static Preference parse(@Nullable String routing, @Nullable String preference) {
        String copies = preference;
        Set<Integer> shardIds = Set.of();
        Matcher shards = preference != null && preference.startsWith("_shards:") ? SHARDS.matcher(preference) : null;
        if (shards != null && shards.matches()) {
            shardIds = Stream.of(shards.group(1).split(",", -1))
                    .map(id -> Options.of("preference", Map.of("_shards", id)).integer("_shards", 0))
                    .collect(Collectors.toSet());
            copies = shards.group(2);
        }
        boolean local = copies == null || copies.isEmpty() || copies.equals("_local");
        if (!local && requireNonNull(copies).startsWith("_")) {
            throw Options.illegal(
                    "the preference [%s] is not supported: use _local, _shards:ID, or a string of your own"
                            .formatted(preference));
        }
        return new Preference(
                routing == null || routing.isEmpty() ? Set.of() : Set.copyOf(List.of(routing.split(",", -1))),
                local ? null : copies,
                shardIds);
    }

    /** A reshard never reuses an id, so a job that reads shard by shard fails, and misses nothing unawares. */
    List<Shard> narrow(DocumentCollection collection, List<Shard> shards) {
        if (shardIds.isEmpty()) {
            return shards;
        }
        Set<Integer> owners = collection.owners().stream().map(Shard::id).collect(Collectors.toSet());
        for (int id : shardIds) {
            if (id < collection.nextShardId() && !owners.contains(id)) {
                throw Options.illegal("[%s] has been resharded, and has no shard %d now; ask _search_shards again"
                        .formatted(collection.name(), id));
            }
        }
        return shards.stream().filter(shard -> shardIds.contains(shard.id())).toList();
    }
}
