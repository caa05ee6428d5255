package io.cleave.engine.search.suggest;

import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.geo.Geohash;
import io.cleave.engine.schema.mapping.Completing;
import io.cleave.engine.support.json.Options;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.lucene.search.suggest.document.CompletionQuery;
import org.apache.lucene.search.suggest.document.ContextQuery;

/** The {@code contexts} of a completion suggester. A completion must have one of them, and is boosted by it. */
final class ContextFilter {
    private ContextFilter() {}

    static CompletionQuery around(CompletionQuery prefix, Completing field, Map<String, Object> json) {
        Options given = Options.of("contexts", json);
        ContextQuery query = new ContextQuery(prefix);
        int count = 0;
        for (Completing.SuggestContext context : field.contexts()) {
            Object values = given.take(context.name());
            for (Object value : context.precision() == 0 ? Options.asList(values) : GeoPoint.each(values)) {
                if (++count > Suggestions.MAX_SIZE) {
                    throw Options.illegal(
                            "a completion suggester may have at most %d contexts".formatted(Suggestions.MAX_SIZE));
                }
                Options options = Options.of(context.name(), value instanceof Map ? value : Map.of("context", value));
                add(query, context, options);
                options.done();
            }
        }
        given.done();
        if (count == 0 && !field.contexts().isEmpty()) {
            throw Options.illegal("Missing mandatory contexts in context query");
        }
        return count == 0 ? prefix : query;
    }

    private static void add(ContextQuery query, Completing.SuggestContext context, Options options) {
        float boost = (float) options.number("boost", 1);
        if (context.precision() == 0) {
            query.addContext(context.mark() + options.requiredString("context"), boost, !options.flag("prefix", false));
            return;
        }
        GeoPoint point = GeoPoint.parse(
                        options.has("context")
                                ? options.required("context")
                                : options.split("lat", "lon").entries())
                .checked();
        int precision = Math.min(
                context.precision(),
                options.has("precision") ? Geohash.length(options.requiredScalar("precision")) : Geohash.LONGEST);
        Set<String> cells = new HashSet<>(Set.of(Geohash.of(point, precision)));
        List<Object> neighbours = options.scalars("neighbours");
        for (Object around :
                neighbours.isEmpty() && precision == context.precision() ? List.<Object>of(precision) : neighbours) {
            cells.addAll(Geohash.withNeighbours(Geohash.of(point, Math.min(precision, Geohash.length(around)))));
        }
        cells.forEach(cell -> query.addContext(context.mark() + cell, boost, cell.length() == context.precision()));
    }

    /** A context of the index, as an option shows it. */
    static Map<String, List<String>> describe(String indexed, Completing field) {
        return field.contexts().stream()
                .filter(context -> context.mark() == indexed.charAt(0))
                .collect(Collectors.toMap(Completing.SuggestContext::name, _ -> List.of(indexed.substring(1))));
    }
}
