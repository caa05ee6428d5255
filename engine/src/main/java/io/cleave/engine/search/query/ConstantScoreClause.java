package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.Query;

/** The {@code constant_score} query. */
record ConstantScoreClause(Clause filter) implements Clause {
    static Clause read(Options options, QueryReader reader) {
        return new ConstantScoreClause(reader.read(options.required("filter")));
    }

    @Override
    public Query build(QueryContext context) {
        return new ConstantScoreQuery(context.build(filter));
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new ConstantScoreClause(change.apply(filter));
    }

    @Override
    public List<Clause> required() {
        return List.of(filter);
    }
}
