package io.cleave.engine.search.query;

import org.apache.lucene.search.Query;

/** A clause that cannot be built until it has been {@link #resolved}. */
interface Unresolved extends Clause {
    @Override
    Clause resolved(Lookups lookups);

    @Override
    default Query build(QueryContext context) {
        return context.build(resolved(context.lookups()));
    }
}
