package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A query with a {@code boost} or a {@code _name}. */
record Labelled(Clause inner, float boost, @Nullable String name) implements Clause {
    /** Takes the two options, and refuses any others that are left. */
    static Clause of(Clause inner, Options options) {
        float boost = (float) options.number("boost", 1);
        String name = options.string("_name");
        options.done();
        return boost == 1 && name == null ? inner : new Labelled(inner, boost, name);
    }

    @Override
    public Query build(QueryContext context) {
        Query query = QueryContext.boosted(context.build(inner), boost);
        if (name != null) {
            context.named().put(name, query);
        }
        return query;
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new Labelled(change.apply(inner), boost, name);
    }

    @Override
    public List<Clause> required() {
        return List.of(inner);
    }
}
