package io.cleave.engine.schema.mapping;

import org.apache.lucene.search.Query;

/** A field whose values lie at some distance from another. */
public interface Measurable {
    /** Scores 1 at the origin, and a half at the pivot's distance from it. */
    Query nearnessTo(Object origin, String pivot, long now);
}
