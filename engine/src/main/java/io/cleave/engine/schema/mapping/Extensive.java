package io.cleave.engine.schema.mapping;

import org.apache.lucene.search.Query;

/** A field whose values are ranges. */
public interface Extensive {
    /** How a document's range stands to that of a query. */
    enum Relation {
        INTERSECTS,
        CONTAINS,
        WITHIN
    }

    Query rangeQuery(Bounds bounds, Relation relation);
}
