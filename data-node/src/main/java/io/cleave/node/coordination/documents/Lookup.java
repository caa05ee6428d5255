package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.source.SourceFilter;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One document to get, and what to show of it.
 *
 * @param version the version that the document must have, or -1 for any
 * @param source null if the request does not say
 */
public record Lookup(
        String index,
        String id,
        @Nullable String routing,
        long version,
        @Nullable SourceFilter source,
        List<String> storedFields) {

    /** Asking for stored fields leaves out the source, unless that is asked for too. */
    public SourceFilter shownSource() {
        if (source != null) {
            return source;
        }
        return storedFields.isEmpty() || storedFields.contains("_source") ? SourceFilter.ALL : SourceFilter.NONE;
    }

    /** A get takes every type of version to mean that the document has exactly that one. */
    public static long readVersion(Function<String, @Nullable String> options) {
        Preconditions.isExternal(Objects.requireNonNullElse(options.apply("version_type"), "internal"));
        return Preconditions.number(options, "version");
    }
}
