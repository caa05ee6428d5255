package io.cleave.engine.search.aggregation;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.search.segment.Searcher;
import org.apache.lucene.search.Query;

/**
 * Where an aggregator runs.
 *
 * @param query of the search
 * @param level the nested object whose documents it is given, or the root
 */
public record Scope(
        Searcher searcher, QueryContext context, Query query, MappedObject level, SearchMemory searchMemory) {
    Scope within(MappedObject other) {
        return new Scope(searcher, context, query, other, searchMemory);
    }

    Rows newRows() {
        return new Rows(searchMemory);
    }
}
