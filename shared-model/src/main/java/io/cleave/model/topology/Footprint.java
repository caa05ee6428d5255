package io.cleave.model.topology;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.Remap;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** About the memory that parts of a topology take, on every process that holds it. */
public final class Footprint {
    private static final int CONTAINER_BYTES = 140;
    private static final int ENTRY_BYTES = 64;
    private static final int SCALAR_BYTES = 40;
    private static final int SHARD_BYTES = 400;

    private Footprint() {}

    public static long of(TopologyChange change) {
        return ofJson(change.entries())
                + change.collections().stream()
                        .mapToLong(collection -> of(collection.definition())
                                + of(collection.generations())
                                + SHARD_BYTES * collection.shards().count())
                        .sum();
    }

    public static long of(Definition definition) {
        return ofJson(definition.mapping()) + ofJson(definition.settings()) + ofJson(definition.aliases());
    }

    public static long of(Generations generations) {
        long former = generations.former().stream()
                .mapToLong(each -> of(each.definition()))
                .sum();
        return former
                + (generations.incoming() == null
                        ? 0
                        : of(generations.incoming().remap()));
    }

    public static long of(Remap remap) {
        return ofJson(remap.mapping())
                + ofJson(remap.settings().values())
                + ofJson(remap.pipeline() == null ? null : remap.pipeline().json());
    }

    public static long ofJson(@Nullable Object json) {
        return switch (json) {
            case Map<?, ?> object ->
                CONTAINER_BYTES
                        + object.entrySet().stream()
                                .mapToLong(entry ->
                                        ENTRY_BYTES + entry.getKey().toString().length() + ofJson(entry.getValue()))
                                .sum();
            case Collection<?> array ->
                CONTAINER_BYTES + array.stream().mapToLong(Footprint::ofJson).sum();
            case AliasOptions alias -> ofJson(alias.toJson());
            case String text -> SCALAR_BYTES + text.length();
            case null, default -> SCALAR_BYTES;
        };
    }
}
