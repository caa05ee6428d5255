package io.cleave.node.coordination.catalog;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.names.Alias;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A name that appends to the newest of a series of collections, and searches them all. It is stored as an alias on each,
 * with a mark that keeps the alias API away from it, so whatever reads names needs to know nothing of streams.
 *
 * @param collections oldest first; the last takes the writes
 */
public record DataStream(String name, List<DocumentCollection> collections) {
    public static final String TIMESTAMP = "@timestamp";

    static final Blueprint BASE =
            new Blueprint(Map.of(), Map.of("properties", Map.of(TIMESTAMP, Map.of("type", "date"))), Map.of());

    private static final Pattern GENERATION = Pattern.compile("-(\\d{1,18})$");

    public static boolean isOne(Alias alias) {
        return alias.options().stream();
    }

    /** The stream that these aliases of one name make, if they make one. */
    public static Optional<DataStream> of(List<Alias> aliases) {
        return aliases.stream()
                .filter(DataStream::isOne)
                .findFirst()
                .map(any -> new DataStream(
                        any.name(),
                        aliases.stream()
                                .sorted(Comparator.comparing(
                                                (Alias alias) -> alias.options().isWriteIndex())
                                        .thenComparingLong(alias ->
                                                generationOf(alias.collection().name())))
                                .map(Alias::collection)
                                .toList()));
    }

    static long generationOf(String collection) {
        Matcher number = GENERATION.matcher(collection);
        return number.find() ? Long.parseLong(number.group(1)) : 0;
    }

    public long generation() {
        return collections.stream()
                .map(DocumentCollection::name)
                .mapToLong(DataStream::generationOf)
                .max()
                .orElseThrow();
    }

    static String collectionName(String stream, long generation) {
        return String.format(
                Locale.ROOT, ".ds-%s-%2$tY.%2$tm.%2$td-%3$06d", stream, LocalDate.now(ZoneOffset.UTC), generation);
    }

    /** The name that a collection of one stream takes in another. It keeps its date and its generation. */
    public static String collectionNameIn(String stream, String oldStream, String collection) {
        String oldPrefix = ".ds-" + oldStream + "-";
        return ".ds-" + stream + "-"
                + (collection.startsWith(oldPrefix) ? collection.substring(oldPrefix.length()) : collection);
    }

    /** A collection's aliases as users see them. */
    public static Map<String, AliasOptions> otherAliases(Definition definition) {
        Map<String, AliasOptions> aliases = new TreeMap<>(definition.aliases());
        aliases.values().removeIf(AliasOptions::stream);
        return aliases;
    }
}
