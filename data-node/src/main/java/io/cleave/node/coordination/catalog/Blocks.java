package io.cleave.node.coordination.catalog;

import io.cleave.engine.support.json.Json;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.SettingKey;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.names.IndexResolver;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The settings that close a collection to writes or to changes. */
public final class Blocks {
    public static final String PREFIX = "index.blocks.";

    /** The number and the description are Elasticsearch's. */
    private record Block(SettingKey<Boolean> setting, int number, String description, List<String> levels) {
        void refuseIfSet(DocumentCollection collection) {
            if (setting.in(collection.definition())) {
                throw new CleaveException(
                        ErrorCode.CLUSTER_BLOCK,
                        "index [%s] blocked by: [FORBIDDEN/%d/%s];".formatted(collection.name(), number, description));
            }
        }
    }

    private static final Block READ_ONLY =
            new Block(CollectionSettings.READ_ONLY, 5, "index read-only (api)", List.of("write", "metadata_write"));
    private static final List<Block> OF_WRITES = List.of(
            new Block(CollectionSettings.WRITE_BLOCK, 8, "index write (api)", List.of("write")),
            new Block(
                    CollectionSettings.READ_ONLY_ALLOW_DELETE,
                    12,
                    "index read-only / allow delete (api)",
                    List.of("write")),
            READ_ONLY);
    private static final Block CLOSED =
            new Block(CollectionSettings.CLOSED, 4, "index closed", List.of("read", "write"));

    private Blocks() {}

    public static void requireWritable(DocumentCollection collection) {
        IndexResolver.requireOpen(collection);
        OF_WRITES.forEach(block -> block.refuseIfSet(collection));
    }

    public static void requireChangeable(DocumentCollection collection) {
        READ_ONLY.refuseIfSet(collection);
    }

    /** A collection's blocks by number, as the cluster state has them. */
    public static Map<Integer, Object> shown(DocumentCollection collection) {
        return Stream.concat(OF_WRITES.stream(), Stream.of(CLOSED))
                .filter(block -> block.setting.in(collection.definition()))
                .collect(Collectors.toMap(
                        Block::number,
                        block -> Json.object(
                                "description", block.description, "retryable", false, "levels", block.levels)));
    }
}
