package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.join.BitSetProducer;
import org.apache.lucene.search.join.QueryBitSetProducer;
import org.apache.lucene.search.join.ToChildBlockJoinQuery;
import org.jspecify.annotations.Nullable;

/** The nested documents whose values a document is sorted by. */
record NestedValues(BitSetProducer parents, BitSetProducer children, int maxChildren) {
    /** Null if the field is at the level of the hits themselves. */
    static @Nullable NestedValues of(Order.Criterion criterion, MappedObject hits, QueryContext context) {
        Mapping mapping = context.mapping();
        MappedObject level = mapping.levelOf(criterion.source());
        if (mapping.field(criterion.source()) == null
                || (level.name().equals(hits.name()) && criterion.nested() == null)) {
            return null;
        }
        if (!level.nested() || !level.liesWithin(hits)) {
            throw Options.illegal("the sort field [%s] is not in a nested object of these hits, or is outside them"
                    .formatted(criterion.source()));
        }
        // Each level keeps the documents that pass its own filter, and lie in one that the level above has kept.
        Query kept = null;
        MappedObject reached = hits;
        int maxChildren = Integer.MAX_VALUE;
        for (Object json = criterion.nested(); json != null; ) {
            Options options = Options.of("nested", json);
            if (!(mapping.property(options.requiredString("path")) instanceof MappedObject inner
                    && inner.nested()
                    && inner.liesWithin(reached))) {
                break;
            }
            Query within = kept == null
                    ? null
                    : QueryContext.filtered(
                            new ToChildBlockJoinQuery(kept, mapping.documentsOf(reached)), inner.documents());
            kept = options.has("filter")
                    ? QueryContext.filtered(
                            context.buildWithin(inner, options.required("filter")),
                            requireNonNullElse(within, inner.documents()))
                    : within;
            reached = inner;
            json = options.take("nested");
            maxChildren = json == null
                    ? options.integer("max_children", Integer.MAX_VALUE, 1, Integer.MAX_VALUE)
                    : maxChildren;
            options.done();
        }
        if (!reached.name().equals(level.name())) {
            throw Options.illegal(
                    "it is mandatory to set the [nested] option, with the [path] [%s], on the nested sort field: [%s]"
                            .formatted(level.name(), criterion.source()));
        }
        return new NestedValues(
                mapping.documentsOf(hits),
                kept == null ? mapping.documentsOf(level) : new QueryBitSetProducer(kept),
                maxChildren);
    }
}
