package io.cleave.node.coordination.catalog;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;

/** The settings that close a collection to writes or to changes. */
public final class Blocks {
    public static final String PREFIX = "index.blocks.";
    static final String WRITE = PREFIX + "write";
    static final String READ_ONLY = PREFIX + "read_only";
    static final String READ_ONLY_ALLOW_DELETE = PREFIX + "read_only_allow_delete";

    private Blocks() {}

    public static void requireWritable(DocumentCollection collection) {
        refuseIfSet(collection, WRITE, "FORBIDDEN/8/index write (api)");
        refuseIfSet(collection, READ_ONLY_ALLOW_DELETE, "FORBIDDEN/12/index read-only / allow delete (api)");
        requireChangeable(collection);
    }

    public static void requireChangeable(DocumentCollection collection) {
        refuseIfSet(collection, READ_ONLY, "FORBIDDEN/5/index read-only (api)");
    }

    private static void refuseIfSet(DocumentCollection collection, String setting, String block) {
        if ("true".equals(collection.definition().settings().get(setting))) {
            throw new CleaveException(
                    ErrorCode.CLUSTER_BLOCK, "index [%s] blocked by: [%s];".formatted(collection.name(), block));
        }
    }
}
