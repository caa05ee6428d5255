package io.cleave.model.lifecycle;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a collection's settings and aliases say of its lifecycle. */
public final class Ageing {
    public static final String POLICY = "index.lifecycle.name";
    public static final String ROLLOVER_ALIAS = "index.lifecycle.rollover_alias";
    public static final String ROLLOVER_DATE = "index.lifecycle.rollover_date";
    public static final String ORIGINATION_DATE = "index.lifecycle.origination_date";
    public static final String INDEXING_COMPLETE = "index.lifecycle.indexing_complete";
    public static final String CREATION_DATE = "index.creation_date";

    /** When the collection is deleted, under a policy or not. A collection that a copy has replaced is given one. */
    public static final String EXPIRATION_DATE = "index.lifecycle.expiration_date";

    private static final String PREFIX = "index.lifecycle.";

    private Ageing() {}

    /** These settings under no policy, and with no trace of one. The map is the caller's own. */
    public static Map<String, Object> withoutLifecycle(Map<String, Object> settings) {
        Map<String, Object> rest = new TreeMap<>(settings);
        rest.keySet().removeIf(name -> name.startsWith(PREFIX));
        return rest;
    }

    /** These settings for a collection that starts its life now. The map is the caller's own. */
    public static Map<String, Object> withAgeFrom(Instant now, Map<String, Object> settings) {
        Map<String, Object> young = new TreeMap<>(settings);
        young.put(CREATION_DATE, Long.toString(now.toEpochMilli()));
        young.remove(ORIGINATION_DATE);
        young.remove(EXPIRATION_DATE);
        if (young.remove(ROLLOVER_DATE) != null) {
            young.put(INDEXING_COMPLETE, "true");
        }
        return young;
    }

    public static Optional<Instant> expiration(DocumentCollection collection) {
        return date(collection, EXPIRATION_DATE);
    }

    private static Optional<String> setting(DocumentCollection collection, String name) {
        return Optional.ofNullable(collection.definition().settings().get(name))
                .map(Object::toString)
                .filter(value -> !value.isEmpty());
    }

    private static Optional<Instant> date(DocumentCollection collection, String name) {
        return setting(collection, name).map(millis -> Instant.ofEpochMilli(Long.parseLong(millis)));
    }

    public static Optional<String> policy(DocumentCollection collection) {
        return setting(collection, POLICY);
    }

    public static Instant created(DocumentCollection collection) {
        return date(collection, CREATION_DATE).orElse(Instant.EPOCH);
    }

    /** What the phases' ages count from: a date that the user gave, or else the rollover, or else the creation. */
    public static Instant origin(DocumentCollection collection) {
        return date(collection, ORIGINATION_DATE)
                .or(() -> date(collection, ROLLOVER_DATE))
                .orElseGet(() -> created(collection));
    }

    public static boolean hasRolledOver(DocumentCollection collection) {
        return setting(collection, ROLLOVER_DATE).isPresent()
                || setting(collection, INDEXING_COMPLETE).filter("true"::equals).isPresent();
    }

    public static Optional<String> stream(DocumentCollection collection) {
        return stream(collection.definition());
    }

    public static Optional<String> stream(Definition definition) {
        return definition.aliases().entrySet().stream()
                .filter(alias -> alias.getValue().stream())
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** The data stream whose writes go to this collection, if there is one. */
    public static Optional<String> streamWrittenTo(DocumentCollection collection) {
        return stream(collection)
                .filter(name -> collection
                        .definition()
                        .aliases()
                        .getOrDefault(name, AliasOptions.PLAIN)
                        .isWriteIndex());
    }

    /** The data stream or the alias that a policy rolls over. */
    public static Optional<String> rolloverTarget(DocumentCollection collection) {
        return stream(collection).or(() -> setting(collection, ROLLOVER_ALIAS));
    }
}
