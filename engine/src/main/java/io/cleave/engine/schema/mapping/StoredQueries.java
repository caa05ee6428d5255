package io.cleave.engine.schema.mapping;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.lucene.index.Term;

/** Reads the queries that documents hold. The layer that knows queries provides it, through the service loader. */
public interface StoredQueries {
    /**
     * Sets of terms: a document must have one of each set to match the query. There may be none.
     *
     * @throws io.cleave.model.error.CleaveException if the query is faulty
     */
    List<Set<Term>> requiredTerms(Object json, Mapping mapping);

    /** The set that the fewest documents are likely to have a term of: a small one, of long words. */
    static Set<Term> rarest(List<Set<Term>> sets) {
        return Collections.min(
                sets,
                Comparator.<Set<Term>>comparingInt(Set::size)
                        .thenComparingInt(set -> -set.stream()
                                .mapToInt(term -> term.bytes().length)
                                .min()
                                .orElse(0)));
    }
}
