package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.Bounds;
import io.cleave.engine.schema.mapping.Extensive;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateMath;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** The {@code range} query. */
public record RangeClause(String field, Bounds bounds, Extensive.Relation relation) implements FieldClause {
    static Clause read(String field, Options options) {
        boolean includesLower = options.flag("include_lower", true) && !options.has("gt");
        boolean includesUpper = options.flag("include_upper", true) && !options.has("lt");
        Object lower = end(options, "from", "gte", "gt");
        Object upper = end(options, "to", "lte", "lt");

        return new RangeClause(
                field,
                new Bounds(
                        lower,
                        includesLower || lower == null,
                        upper,
                        includesUpper || upper == null,
                        options.string("format"),
                        DateMath.zone(options),
                        0),
                options.choice("relation", Extensive.Relation.INTERSECTS));
    }

    private static @Nullable Object end(Options options, String... spellings) {
        Object end = null;
        for (String spelling : spellings) {
            end = options.has(spelling) ? options.scalar(spelling) : end;
        }
        return end;
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        return bounds.lower() == null && bounds.upper() == null
                ? new ConstantScoreQuery(mapped.existsQuery())
                : mapped.require(Ability.RANGE) instanceof Extensive ranges
                        ? ranges.rangeQuery(bounds.at(context.now()), relation)
                        : mapped.rangeQuery(bounds.at(context.now()));
    }
}
