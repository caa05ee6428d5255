package io.cleave.engine.schema.mapping;

import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A field that makes documents the parents and children of others. A child has its parent's routing, and so its shard in any layout. */
public interface Joining {
    /** Parts the name of the field from that of the relation, in {@link #parentIds}. */
    char BEFORE_RELATION = '#';

    /** Whether a core may hold children. A needless yes comes only from a user's field with an odd name. */
    static boolean mayHaveChildren(IndexReader core) {
        return FieldInfos.getIndexedFields(core).stream().anyMatch(field -> field.indexOf(BEFORE_RELATION) >= 0);
    }

    /** The relation of a child's parent, or null if this is not the relation of a child. */
    @Nullable
    String parentOf(String relation);

    boolean isParent(String relation);

    Query documentsOf(String relation);

    /** The Lucene field in which each child of such a parent has that parent's id, as a term and a doc value. */
    String parentIds(String parentRelation);
}
