package io.cleave.ui;

import io.cleave.model.topology.Health;

/** A collection. Its documents and bytes are those of one copy. */
public record CollectionRow(
        String name,
        Health health,
        boolean busy,
        int shards,
        int replicas,
        long documents,
        long bytes,
        boolean hasNested) {}
