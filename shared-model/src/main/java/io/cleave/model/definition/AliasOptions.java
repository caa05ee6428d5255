package io.cleave.model.definition;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an alias says of one of its collections. It is stored and shown in Elasticsearch's JSON form.
 *
 * @param filter a query; empty if every document counts
 * @param searchRouting routing values between commas
 * @param writeIndex null if the user has not said
 * @param stream whether the alias is a data stream
 */
public record AliasOptions(
        Map<String, Object> filter,
        @Nullable String indexRouting,
        @Nullable String searchRouting,
        @Nullable Boolean writeIndex,
        @Nullable Boolean hidden,
        boolean stream) {
    public static final AliasOptions PLAIN = new AliasOptions(Map.of(), null, null, null, null, false);

    public static AliasOptions ofStream(boolean takesWrites) {
        return new AliasOptions(Map.of(), null, null, takesWrites, null, true);
    }

    /** Reads what {@link #toJson} wrote. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    @SuppressWarnings("unchecked") // The keys of a JSON object are strings.
    public static AliasOptions fromJson(Map<String, Object> json) {
        return new AliasOptions(
                (Map<String, Object>) json.getOrDefault("filter", Map.of()),
                (String) json.get("index_routing"),
                (String) json.get("search_routing"),
                (Boolean) json.get("is_write_index"),
                (Boolean) json.get("is_hidden"),
                json.containsKey("data_stream"));
    }

    @JsonValue
    public Map<String, Object> toJson() {
        Map<String, Object> json = new TreeMap<>();
        json.compute("filter", (_, _) -> isFiltered() ? filter : null);
        json.compute("index_routing", (_, _) -> indexRouting);
        json.compute("search_routing", (_, _) -> searchRouting);
        json.compute("is_write_index", (_, _) -> writeIndex);
        json.compute("is_hidden", (_, _) -> hidden);
        json.compute("data_stream", (_, _) -> stream ? true : null);
        return json;
    }

    public boolean isFiltered() {
        return !filter.isEmpty();
    }

    public boolean isHidden() {
        return hidden != null && hidden;
    }

    /** Whether the user, or a rollover, chose this collection for the alias's writes. */
    public boolean isWriteIndex() {
        return writeIndex != null && writeIndex;
    }

    /** Whether the alias's writes go to this collection, as one of so many. */
    public boolean takesWrites(int collections) {
        return writeIndex == null ? collections == 1 : writeIndex;
    }

    public AliasOptions withWriteIndex(boolean chosen) {
        return new AliasOptions(filter, indexRouting, searchRouting, chosen, hidden, stream);
    }
}
