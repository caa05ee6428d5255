package io.cleave.engine.schema.mapping;

import java.io.IOException;
import java.util.Collection;
import java.util.function.Predicate;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A field whose values are queries. */
public interface Percolating {
    /**
     * Matches the documents whose query passes a test.
     *
     * @param terms all those of the documents that the queries are tried on, so that most queries need no test
     */
    Query whoseQuery(Collection<Term> terms, Predicate<Object> passes);

    /** The query that a document holds, or null. */
    @Nullable
    Object queryOf(LeafReader segment, int doc) throws IOException;
}
