package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.support.json.Options;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.lucene.search.Query;

/** The {@code sparse_vector} query: the dot product of some weighted tokens and a document's. */
record SparseVectorClause(String field, Map<String, Float> weights) implements FieldClause {
    static Clause read(Options options) {
        if (!options.has("query_vector")) {
            throw options.refusal("requires [query_vector]: Cleave runs no model, so [inference_id] is not supported");
        }
        options.oneOf("prune", "false");
        Options tokens = options.object("query_vector");
        Map<String, Float> weights = new LinkedHashMap<>();
        tokens.keys().forEach(token -> weights.put(token, (float) tokens.requiredNumber(token)));
        return new SparseVectorClause(options.requiredString("field"), weights);
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        if (!mapped.can(Ability.WEIGH)) {
            throw Options.illegal(
                    "the field [%s] of type [%s] does not support [sparse_vector]".formatted(field, mapped.type()));
        }
        return QueryContext.anyOf(weights.entrySet().stream()
                .map(token -> QueryContext.boosted(mapped.termQuery(token.getKey(), context.now()), token.getValue()))
                .toList());
    }
}
