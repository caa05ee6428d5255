package io.cleave.node.storage.document;

import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * One change to one document.
 *
 * @param id null to have one made
 * @param source the document's JSON, or null to delete it
 */
public record Write(
        @Nullable String id,
        @Nullable String routing,
        @Nullable BytesRef source,
        Condition condition) {}
