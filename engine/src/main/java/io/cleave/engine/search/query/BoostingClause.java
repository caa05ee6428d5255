package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.function.UnaryOperator;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.Query;

/** The {@code boosting} query. */
record BoostingClause(Clause positive, Clause negative, float negativeBoost) implements Clause {
    static Clause read(Options options, QueryReader reader) {
        return new BoostingClause(
                reader.read(options.required("positive")), reader.read(options.required("negative")), (float)
                        options.requiredNumber("negative_boost"));
    }

    @Override
    public Query build(QueryContext context) {
        return FunctionScoreQuery.boostByQuery(context.build(positive), context.build(negative), negativeBoost);
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new BoostingClause(change.apply(positive), change.apply(negative), negativeBoost);
    }
}
