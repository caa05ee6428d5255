package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.geo.Geohash;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.search.suggest.document.CompletionAnalyzer;
import org.jspecify.annotations.Nullable;

/** A field whose values are offered as completions. */
public interface Completing {
    CompletionAnalyzer prefixAnalyzer();

    List<SuggestContext> contexts();

    /**
     * Something that completions can be filtered by: a category or a place.
     *
     * @param mark starts each of its values in the index
     * @param path of the field that gives a document's values too, if any
     * @param precision the length of its geohashes, or 0 for a category
     */
    record SuggestContext(String name, char mark, @Nullable String path, int precision) {
        static SuggestContext read(Object json, int position) {
            Options options = new Options("contexts", json, ErrorCode.MAPPER_PARSING);
            boolean geo = options.oneOf("type", "category", "geo").equals("geo");
            SuggestContext context = new SuggestContext(
                    options.requiredString("name"),
                    (char) ('a' + position),
                    options.string("path"),
                    !geo ? 0 : options.has("precision") ? Geohash.length(options.requiredScalar("precision")) : 6);
            options.done();
            return context;
        }

        Stream<String> indexed(@Nullable Object json) {
            return precision == 0
                    ? StructuredField.each(json).stream().map(value -> mark + value.toString())
                    : GeoPoint.each(json).stream()
                            .map(point ->
                                    mark + Geohash.of(GeoPoint.parse(point).checked(), precision));
        }
    }
}
