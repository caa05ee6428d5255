package io.cleave.control.placement;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Users know a shard by its place in hash order, as the data API shows it. Its id is never reused, and so has gaps. */
public final class ShardNumbers {
    private ShardNumbers() {}

    /** The number of the shard with this id, unless it is being built or retired. */
    public static OptionalInt of(DocumentCollection collection, int shardId) {
        return IntStream.range(0, collection.owners().size())
                .filter(number -> collection.owners().get(number).id() == shardId)
                .findFirst();
    }

    public static Shard shard(DocumentCollection collection, int number) {
        if (number >= collection.owners().size()) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_NOT_FOUND,
                    "[%s] has no shard %d: it has %d, counted from 0"
                            .formatted(
                                    collection.name(),
                                    number,
                                    collection.owners().size()));
        }
        return collection.owners().get(number);
    }

    public static String describe(DocumentCollection collection, int shardId) {
        OptionalInt number = of(collection, shardId);
        return "%s of [%s]"
                .formatted(number.isPresent() ? "shard " + number.getAsInt() : "a former shard", collection.name());
    }
}
