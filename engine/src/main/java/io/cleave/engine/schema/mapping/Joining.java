package io.cleave.engine.schema.mapping;

import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A field that makes documents the parents and children of others. A child has its parent's routing, and so its shard in any layout. */
public interface Joining {
    /** The relation of a child's parent, or null if this is not the relation of a child. */
    @Nullable
    String parentOf(String relation);

    boolean isParent(String relation);

    Query documentsOf(String relation);

    /** The Lucene field in which each child of such a parent has that parent's id, as a term and a doc value. */
    String parentIds(String parentRelation);
}
