package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.lucene.sandbox.search.CoveringQuery;
import org.apache.lucene.search.Query;

/**
 * The {@code terms_set} query.
 *
 * @param least gives, for the number of terms, how many of them each document must have
 */
record TermsSetClause(String field, List<Object> terms, BiFunction<Integer, QueryContext, ScoreFunction> least)
        implements FieldClause {
    static Clause read(String field, Options options) {
        return new TermsSetClause(field, options.scalars("terms"), required(options));
    }

    private static BiFunction<Integer, QueryContext, ScoreFunction> required(Options options) {
        if (options.has("minimum_should_match")) {
            String rule = options.requiredString("minimum_should_match");
            return (count, _) -> {
                int fixed = MinimumShouldMatch.required(count, rule);
                return _ -> _ -> fixed;
            };
        }
        if (options.has("minimum_should_match_script")) {
            Script script = Script.parse(options.required("minimum_should_match_script"))
                    .checkedFor(ScoreScript.class);
            return (count, context) -> {
                Map<String, Object> params = new HashMap<>(script.params());
                params.put("num_terms", count);
                return ScoreFunction.scripted(script.withParams(params), context);
            };
        }
        Map<String, Object> ofField =
                Map.of("field", options.requiredString("minimum_should_match_field"), "missing", Integer.MAX_VALUE);
        return (_, context) ->
                ScoreFunction.take(Options.of("terms_set", Map.of("field_value_factor", ofField)), context);
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        return new CoveringQuery(
                terms.stream()
                        .map(term -> mapped.require(Ability.TERM).termQuery(term, context.now()))
                        .toList(),
                FunctionScore.ofVisible(least.apply(terms.size(), context), context)
                        .toLongValuesSource());
    }
}
