package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.queries.intervals.IntervalQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;

/** The {@code intervals} query. */
record IntervalsClause(String field, IntervalRule rule) implements Clause {
    static Clause read(Options outer, QueryReader reader) {
        String field = outer.soleKey("field");
        Options options = outer.object(field);
        Options common = options.split("boost", "_name");
        return Labelled.of(new IntervalsClause(field, IntervalRule.read(options, reader)), common);
    }

    @Override
    public Query build(QueryContext context) {
        TermField mapped = SpanClause.withPositions(field, context);
        return mapped == null
                ? MatchNoDocsQuery.INSTANCE
                : new IntervalQuery(mapped.name(), rule.build(mapped, context));
    }
}
