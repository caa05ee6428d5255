package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedObject;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/**
 * A {@code nested}, {@code has_child} or {@code has_parent} query that asks for its {@code inner_hits}.
 *
 * @param name what they are called unless the options say otherwise
 * @param children matches the inner documents
 * @param options the value of {@code inner_hits}
 * @param within those of the same kind that it holds
 * @param kinship null for nested documents, which lie just before the hit
 */
public record InnerQuery(
        String name,
        MappedObject level,
        Query children,
        Object options,
        List<InnerQuery> within,
        @Nullable Kinship kinship) {
    /** Matches the parent or the children of a document. */
    @FunctionalInterface
    public interface Kinship {
        Query relativesOf(LeafReader segment, int doc) throws IOException;
    }

    @FunctionalInterface
    interface Maker {
        InnerQuery of(Query children, Object options, List<InnerQuery> within);
    }
}
