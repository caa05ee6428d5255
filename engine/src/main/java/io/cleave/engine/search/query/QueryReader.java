package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.List;

/** Reads one query and those in it, within the limits on depth and size. */
public final class QueryReader {
    private int depth;
    private int clauses;

    QueryReader() {}

    public Clause read(Object json) {
        if (++depth > QueryContext.MAX_DEPTH) {
            throw Options.illegal("The nested depth of the query exceeds the limit of " + QueryContext.MAX_DEPTH);
        }
        if (++clauses > 2 * QueryContext.MAX_CLAUSES) {
            throw QueryContext.tooManyClauses();
        }
        try {
            Options outer = Options.of("query", json);
            String type = outer.soleKey("type of query");
            Options options = outer.object(type);
            return Labelled.of(QueryTypes.named(type).read(options, this), options);
        } catch (IllegalArgumentException failure) {
            throw QueryContext.unbuildable(failure);
        } finally {
            depth--;
        }
    }

    public List<Clause> readAll(List<Object> json) {
        return json.stream().map(this::read).toList();
    }
}
