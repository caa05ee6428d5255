package io.cleave.engine.schema.mapping;

import java.util.Set;
import org.apache.lucene.index.Term;
import org.jspecify.annotations.Nullable;

/** Reads the queries that documents hold. The layer that knows queries provides it, through the service loader. */
public interface StoredQueries {
    /**
     * Terms of which a document must have one to match the query, or null if there are no such terms.
     *
     * @throws io.cleave.model.error.CleaveException if the query is faulty
     */
    @Nullable
    Set<Term> requiredTerms(Object json, Mapping mapping);
}
