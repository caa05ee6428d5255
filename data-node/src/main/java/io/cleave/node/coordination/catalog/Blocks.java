package io.cleave.node.coordination.catalog;

import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.SettingKey;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;

/** The settings that close a collection to writes or to changes. */
public final class Blocks {
    public static final String PREFIX = "index.blocks.";

    private Blocks() {}

    public static void requireWritable(DocumentCollection collection) {
        refuseIfSet(collection, CollectionSettings.WRITE_BLOCK, "FORBIDDEN/8/index write (api)");
        refuseIfSet(
                collection,
                CollectionSettings.READ_ONLY_ALLOW_DELETE,
                "FORBIDDEN/12/index read-only / allow delete (api)");
        requireChangeable(collection);
    }

    public static void requireChangeable(DocumentCollection collection) {
        refuseIfSet(collection, CollectionSettings.READ_ONLY, "FORBIDDEN/5/index read-only (api)");
    }

    private static void refuseIfSet(DocumentCollection collection, SettingKey<Boolean> setting, String block) {
        if (setting.in(collection.definition())) {
            throw new CleaveException(
                    ErrorCode.CLUSTER_BLOCK, "index [%s] blocked by: [%s];".formatted(collection.name(), block));
        }
    }
}
