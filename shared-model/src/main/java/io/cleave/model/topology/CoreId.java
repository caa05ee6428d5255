package io.cleave.model.topology;

/** Names a shard, and so its core on any one node. Neither part is ever reused. */
public record CoreId(String collectionId, int shard) {
    @Override
    public String toString() {
        return collectionId + "/" + shard;
    }
}
