package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.Query;

/** The {@code dis_max} query. */
record DisMaxClause(List<Clause> queries, float tieBreaker) implements Clause {
    static Clause read(Options options, QueryReader reader) {
        return new DisMaxClause(
                reader.readAll(Options.asList(options.required("queries"))), (float) options.number("tie_breaker", 0));
    }

    @Override
    public Query build(QueryContext context) {
        return new DisjunctionMaxQuery(queries.stream().map(context::build).toList(), tieBreaker);
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new DisMaxClause(queries.stream().map(change).toList(), tieBreaker);
    }
}
