package io.cleave.engine.search.hit;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.join.BitSetProducer;
import org.apache.lucene.search.join.QueryBitSetProducer;
import org.jspecify.annotations.Nullable;

/** The nested documents whose values a document is sorted by. */
record NestedValues(BitSetProducer parents, BitSetProducer children) {
    /** Null if the field is at the level of the hits themselves. */
    static @Nullable NestedValues of(Order.Criterion criterion, MappedObject hits, QueryContext context) {
        Mapping mapping = context.mapping();
        MappedObject level = mapping.levelOf(criterion.field());
        if (mapping.field(criterion.field()) == null
                || (level.name().equals(hits.name()) && criterion.nested() == null)) {
            return null;
        }
        Options options = Options.of("nested", criterion.nested());
        if (!level.nested() || !level.liesWithin(hits) || !level.name().equals(options.string("path"))) {
            throw Options.illegal(
                    level.nested() && level.liesWithin(hits)
                            ? "it is mandatory to set the [nested] option, with the [path] [%s], on the nested sort field: [%s]"
                                    .formatted(level.name(), criterion.field())
                            : "the sort field [%s] is not in a nested object of these hits, or is outside them"
                                    .formatted(criterion.field()));
        }
        Object filter = options.take("filter");
        options.done();
        return new NestedValues(
                mapping.documentsOf(hits),
                filter == null
                        ? mapping.documentsOf(level)
                        : new QueryBitSetProducer(
                                QueryContext.filtered(context.buildWithin(level, filter), level.documents())));
    }
}
