package io.cleave.engine.search.query;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/**
 * A query as a typed tree. It is read without a mapping, may be rewritten, and is then built for each collection. A clause is
 * immutable, and {@link QueryTypes} names every type.
 */
public interface Clause {
    /** Reads Elasticsearch's query JSON. */
    static Clause parse(Object json) {
        return new QueryReader().read(json);
    }

    /** The Lucene query. Inner clauses are built with {@link QueryContext#build(Clause)}. */
    Query build(QueryContext context);

    /** This clause with each of the clauses directly in it changed. */
    default Clause withChildren(UnaryOperator<Clause> change) {
        return this;
    }

    /** What this clause stands for, once what it refers to has been looked up. It is not asked to resolve those in it. */
    default Clause resolved(Lookups lookups) {
        return this;
    }

    /** The clauses directly in it that every match must satisfy. */
    default List<Clause> required() {
        return List.of();
    }

    /** The options of the {@code inner_hits} that it asks for, if any. */
    default @Nullable Object innerHits() {
        return null;
    }

    /** Applies a rule to every clause of the tree, from the leaves up. */
    default Clause rewrite(UnaryOperator<Clause> rule) {
        return rule.apply(withChildren(child -> child.rewrite(rule)));
    }

    /** The tree with every look-up filled in. */
    default Clause filledIn(Lookups lookups) {
        return rewrite(clause -> clause.resolved(lookups));
    }
}
