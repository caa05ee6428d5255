package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.search.segment.Searcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.join.ToChildBlockJoinQuery;

/**
 * Where an aggregator runs.
 *
 * @param query of the search
 * @param level the nested object whose documents it is given, or the root
 */
public record Scope(
        Searcher searcher, QueryContext context, Query query, MappedObject level, SearchMemory searchMemory) {
    public Scope within(MappedObject other) {
        return new Scope(searcher, context, query, other, searchMemory);
    }

    /** The same place, for other documents. */
    public Scope over(Query other) {
        return new Scope(searcher, context, other, level, searchMemory);
    }

    /** The documents of this level that the query leads to. A nested one has the score of its root. */
    public Query matches() {
        Mapping mapping = context.mapping();
        return level.nested()
                ? QueryContext.filtered(
                        new ToChildBlockJoinQuery(query, mapping.documentsOf(mapping.root())), level.documents())
                : query;
    }

    /** All documents of this level that the search may see. */
    public Query everything() {
        return context.visibleOf(level.documents());
    }

    public Rows newRows() {
        return new Rows(searchMemory);
    }
}
