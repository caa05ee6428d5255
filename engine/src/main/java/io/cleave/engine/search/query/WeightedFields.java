package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.search.segment.QueryFootprint;
import io.cleave.model.text.Glob;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a query over several searches, each with its boost.
 *
 * @param everything whether they came from {@code *}, so that those which cannot hold the text are passed over
 */
record WeightedFields(Map<MappedField, Float> boosts, boolean everything) {
    /** Reads patterns such as {@code title^3} and {@code name.*}. Without any, it takes the collection's default. */
    static WeightedFields of(List<String> given, QueryContext context) {
        List<String> patterns = given.isEmpty() ? context.mapping().defaultFields() : given;
        Map<MappedField, Float> boosts = new LinkedHashMap<>();
        for (String text : patterns) {
            String[] parts = text.split("\\^", 2);
            float boost = parts.length == 1 ? 1 : Float.parseFloat(parts[1]);
            Stream<MappedField> fields = Glob.isPattern(parts[0])
                    ? context.mapping().fieldsMatching(parts[0]).stream().filter(MappedField::isIndexed)
                    : Stream.ofNullable(context.searchable(parts[0]));
            fields.forEach(field -> boosts.merge(field, boost, (first, second) -> first * second));
        }
        return new WeightedFields(boosts, patterns.contains("*"));
    }

    /** Each field's query, boosted. A field for which the builder gives null is left out. */
    List<Query> each(Function<MappedField, @Nullable Query> builder) {
        List<Query> queries = new ArrayList<>();
        boosts.forEach((field, boost) -> {
            Query query = builder.apply(field);
            if (query != null) {
                queries.add(QueryContext.boosted(QueryFootprint.charged(query), boost));
            }
        });
        return queries;
    }

    /** Scores by the best field, and by this much of the others. It is null if no field gives a query. */
    @Nullable
    Query best(float tieBreaker, Function<MappedField, @Nullable Query> builder) {
        return boosts.isEmpty() ? MatchNoDocsQuery.INSTANCE : best(tieBreaker, each(builder));
    }

    static @Nullable Query best(float tieBreaker, List<Query> queries) {
        return queries.isEmpty()
                ? null
                : queries.size() == 1 ? queries.getFirst() : new DisjunctionMaxQuery(queries, tieBreaker);
    }
}
