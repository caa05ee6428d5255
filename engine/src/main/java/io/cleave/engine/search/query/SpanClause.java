package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import org.apache.lucene.queries.spans.SpanQuery;
import org.jspecify.annotations.Nullable;

/** A query that matches stretches of positions, and so may stand in another span query. */
interface SpanClause extends Clause {
    @Override
    SpanQuery build(QueryContext context);

    /** Reads one that stands in another. */
    static SpanClause inner(Object json, Options outer, QueryReader reader) {
        if (!(reader.read(json) instanceof SpanClause span)) {
            throw outer.refusal("needs span queries in it, without a [boost] or a [_name]");
        }
        return span;
    }

    static SpanClause inner(Options options, String key, QueryReader reader) {
        return inner(options.required(key), options, reader);
    }

    static List<SpanClause> clauses(Options options, QueryReader reader) {
        List<SpanClause> clauses = options.list("clauses").stream()
                .map(json -> inner(json, options, reader))
                .toList();
        if (clauses.isEmpty()) {
            throw options.refusal("must include [clauses]");
        }
        return clauses;
    }

    /** The field, or null if it is not mapped. */
    static @Nullable TermField withPositions(String name, QueryContext context) {
        MappedField field = context.searchable(name);
        if (field != null && !(field.hasTerms() && field.terms().hasPositions())) {
            throw new CleaveException(
                    ErrorCode.QUERY_SHARD,
                    "the field [%s] was indexed without position data, so it has no spans or intervals"
                            .formatted(name));
        }
        return field == null ? null : field.terms();
    }
}
