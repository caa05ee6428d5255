package io.cleave.node.aggregation;

import io.cleave.node.mapping.MappedObject;
import io.cleave.node.query.QueryContext;
import io.cleave.node.segment.Budget;
import io.cleave.node.segment.Rows;
import io.cleave.node.segment.Searcher;
import org.apache.lucene.search.Query;

/**
 * Where an aggregator runs.
 *
 * @param query of the search
 * @param level the nested object whose documents it is given, or the root
 */
public record Scope(Searcher searcher, QueryContext context, Query query, MappedObject level, Budget budget) {
    Scope within(MappedObject other) {
        return new Scope(searcher, context, query, other, budget);
    }

    Rows newRows() {
        return new Rows(budget);
    }
}
