package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Options;
import java.util.List;
import org.apache.lucene.search.Query;

/** The {@code multi_match} query. */
record MultiMatchClause(List<String> fields, Object value, MultiMatch multi, Match match, Clause ifNoTerms)
        implements Clause {
    static Clause read(Options options) {
        MultiMatch multi = MultiMatch.parse(options);
        if (multi.type() == MultiMatch.Type.CROSS_FIELDS && options.has("fuzziness")) {
            throw options.refusal("does not support [fuzziness] for the type [cross_fields]");
        }
        if (multi.type().kind == Match.Kind.WORDS_PREFIX && options.integer("slop", 0) != 0) {
            throw options.refusal("fails: [slop] not allowed for type [bool_prefix]");
        }
        return new MultiMatchClause(
                options.strings("fields"),
                options.requiredScalar("query"),
                multi,
                Match.parse(multi.type().kind, options),
                Match.ifNoTerms(options));
    }

    @Override
    public Query build(QueryContext context) {
        WeightedFields weighted = WeightedFields.of(fields, context);
        return requireNonNullElse(multi.on(weighted, match.over(weighted), value, context), ifNoTerms.build(context));
    }
}
