package io.cleave.node.coordination.catalog;

import static java.util.Objects.requireNonNull;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.catalog.Restoration.Aliases;
import io.cleave.node.coordination.catalog.Restoration.Restored;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.IndexResolver;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** The aliases, data streams and policies that restored collections are given, in the cluster as it is now. */
final class RestoredMemberships {
    private final Topology topology;
    private final IndexResolver resolver;
    private final Aliases wanted;

    /** By stream, the restored collection that takes its writes unless the cluster has that stream. */
    private final Map<String, Restored> newest = new HashMap<>();

    RestoredMemberships(Topology topology, IndexResolver resolver, List<Restored> collections, Aliases wanted) {
        this.topology = topology;
        this.resolver = resolver;
        this.wanted = wanted;
        // A snapshot need not hold the collection that its stream wrote to.
        BinaryOperator<Restored> newer =
                BinaryOperator.maxBy(Comparator.comparing(RestoredMemberships::tookStreamsWrites)
                        .thenComparingLong(collection -> DataStream.generationOf(collection.name())));
        for (Restored collection : collections) {
            if (collection.stream() != null) {
                newest.merge(collection.stream(), collection, newer);
            }
        }
    }

    private static boolean tookStreamsWrites(Restored collection) {
        return collection.definition().aliases().values().stream()
                .anyMatch(body -> body.stream() && body.takesWrites(1));
    }

    boolean isInUse(String alias) {
        return !resolver.alias(topology, alias).isEmpty();
    }

    /** Its stream among them. When it joins one that is in use, the control plane leaves the writes where they go. */
    Map<String, AliasOptions> aliases(Restored collection) {
        Map<String, AliasOptions> aliases = DataStream.otherAliases(collection.definition());
        aliases.keySet().removeIf(alias -> switch (wanted) {
            case ALL -> false;
            case UNLESS_DOUBLING ->
                collection.isRenamed()
                        && resolver.alias(topology, alias).stream()
                                .anyMatch(member -> member.collection()
                                        .name()
                                        .equals(collection.origin().collection()));
            case NONE -> true;
        });
        if (collection.stream() != null) {
            aliases.put(collection.stream(), AliasOptions.ofStream(takesStreamsWrites(collection)));
        }
        return aliases;
    }

    private boolean takesStreamsWrites(Restored collection) {
        String stream = collection.stream();
        return stream != null
                && !isInUse(stream)
                && requireNonNull(newest.get(stream)).id().equals(collection.id());
    }

    private boolean takesRolloverAliasWrites(Restored collection) {
        String alias = String.valueOf(collection.definition().settings().getOrDefault(Ageing.ROLLOVER_ALIAS, ""));
        AliasOptions body = aliases(collection).get(alias);
        List<Alias> members = resolver.alias(topology, alias);
        return body != null
                && body.takesWrites(members.size() + 1)
                && members.stream().noneMatch(member -> member.options().takesWrites(members.size()));
    }

    /**
     * Its age counts from now, and it leaves its policy, which may be what deleted it. Only a collection that takes up
     * the writes of its series again keeps the policy, or the series would never roll over.
     */
    Map<String, Object> settings(Restored collection, Instant now) {
        Map<String, Object> saved = collection.definition().settings();
        boolean headsStream = takesStreamsWrites(collection);
        boolean headsAlias = takesRolloverAliasWrites(collection);
        boolean keepsPolicy = headsAlias || (headsStream && tookStreamsWrites(collection) && !collection.isRenamed());
        Map<String, Object> settings = Ageing.withAgeFrom(now, keepsPolicy ? saved : Ageing.withoutLifecycle(saved));
        if (headsStream && !tookStreamsWrites(collection)) {
            // A policy closes a collection to writes once it has been rolled over.
            settings.remove(CollectionSettings.WRITE_BLOCK.name());
        }
        if (!headsStream
                && !headsAlias
                && (Ageing.stream(collection.definition()).isPresent() || saved.containsKey(Ageing.ROLLOVER_ALIAS))) {
            // So that a policy that it is put under later has no rollover to wait for.
            settings.put(Ageing.INDEXING_COMPLETE, "true");
        }
        if (collection.isRenamed()) {
            settings.remove(IndexSettings.PROVIDED_NAME);
        }
        return settings;
    }
}
