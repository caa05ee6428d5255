package io.cleave.model.lifecycle;

import io.cleave.model.topology.DocumentCollection;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** What a collection's settings and aliases say of its lifecycle. */
public final class Ageing {
    public static final String POLICY = "index.lifecycle.name";
    public static final String ROLLOVER_ALIAS = "index.lifecycle.rollover_alias";
    public static final String ROLLOVER_DATE = "index.lifecycle.rollover_date";
    public static final String ORIGINATION_DATE = "index.lifecycle.origination_date";
    public static final String INDEXING_COMPLETE = "index.lifecycle.indexing_complete";
    public static final String CREATION_DATE = "index.creation_date";

    /** A data stream is an alias that has this key in its body, on each of its collections. */
    public static final String STREAM = "data_stream";

    public static final String WRITE_INDEX = "is_write_index";

    private Ageing() {}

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
        return collection.definition().aliases().entrySet().stream()
                .filter(alias -> alias.getValue().containsKey(STREAM))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** The data stream whose writes go to this collection, if there is one. */
    public static Optional<String> streamWrittenTo(DocumentCollection collection) {
        return stream(collection)
                .filter(name -> collection
                                        .definition()
                                        .aliases()
                                        .getOrDefault(name, Map.of())
                                        .get(WRITE_INDEX)
                                instanceof Boolean chosen
                        && chosen);
    }

    /** The data stream or the alias that a policy rolls over. */
    public static Optional<String> rolloverTarget(DocumentCollection collection) {
        return stream(collection).or(() -> setting(collection, ROLLOVER_ALIAS));
    }
}
