package io.cleave.node.rest.backup;

import io.cleave.engine.support.json.Errors;
import io.cleave.node.rest.http.Request;
import io.cleave.node.shard.repository.Snapshot;
import java.util.Comparator;
import java.util.List;

/** Which of some snapshots a request lists, and in what order. */
record SnapshotListing(Comparator<Snapshot> order, int offset, int size) {
    private enum Key {
        START_TIME,
        NAME,
        DURATION,
        INDEX_COUNT,
        SHARD_COUNT
    }

    private enum Direction {
        ASC,
        DESC
    }

    static SnapshotListing read(Request request) {
        Comparator<Snapshot> byKey = switch (request.choice("sort", Key.START_TIME)) {
            case START_TIME -> Comparator.comparingLong(Snapshot::startMillis);
            case NAME -> Comparator.comparing(Snapshot::name);
            case DURATION -> Comparator.comparingLong(one -> one.isRunning() ? 0 : one.endMillis() - one.startMillis());
            case INDEX_COUNT -> Comparator.comparingInt(one -> one.collections().size());
            case SHARD_COUNT -> Comparator.comparingInt(Snapshot::shards);
        };
        Comparator<Snapshot> ascending = byKey.thenComparing(Snapshot::name);
        int offset = request.integer("offset", 0);
        int size = request.integer("size", -1);
        if (offset < 0 || size == 0 || size < -1) {
            throw Errors.invalid("[offset] cannot be negative, and [size] must be positive or -1");
        }
        return new SnapshotListing(
                request.choice("order", Direction.ASC) == Direction.ASC ? ascending : ascending.reversed(),
                offset,
                size == -1 ? Integer.MAX_VALUE : size);
    }

    List<Snapshot> page(List<Snapshot> all) {
        return all.stream().sorted(order).skip(offset).limit(size).toList();
    }
}
