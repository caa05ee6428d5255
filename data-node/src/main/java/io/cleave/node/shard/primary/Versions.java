package io.cleave.node.shard.primary;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.shard.following.Follower;
import io.cleave.node.storage.document.Condition;
import org.jspecify.annotations.Nullable;

/** Elasticsearch's rules for conditional writes, with its wording, which clients match on. */
final class Versions {
    private Versions() {}

    /**
     * The version that a write gives its document, if the condition holds.
     *
     * @param last the stamp of the document or of its recent delete, or null if there is neither
     * @param exists whether that is the stamp of a document
     */
    static long next(String id, Condition condition, @Nullable Stamp last, boolean exists, int generation) {
        long following = last == null ? 1 : last.version() + 1;
        return switch (condition) {
            case Condition.Always() -> following;
            case Condition.Absent() -> {
                if (last != null && exists) {
                    throw conflict(id, "document already exists (current version [%d])".formatted(last.version()));
                }
                yield following;
            }
            case Condition.Unchanged(long seqNo, long term) -> {
                if (last == null || last.seqNo() != seqNo || last.term() != term) {
                    String found = last == null
                            ? "but no document was found"
                            : "current document has seqNo [%d] and primary term [%d]"
                                    .formatted(last.seqNo(), last.term());
                    throw conflict(id, "required seqNo [%d], primary term [%d]. %s".formatted(seqNo, term, found));
                }
                yield following;
            }
            case Condition.AsRead(Condition.Unchanged unchanged, int readIn) -> {
                if (readIn != generation) {
                    throw new CleaveException(
                            ErrorCode.CONCURRENT_EDIT, "[%s] was remapped after it was read".formatted(id));
                }
                yield next(id, unchanged, last, exists, generation);
            }
            case Condition.AsChecked(long seqNo, Condition then) -> {
                if (seqNo != (exists && last != null ? last.seqNo() : Condition.AsChecked.NO_DOCUMENT)) {
                    throw new CleaveException(
                            ErrorCode.CONCURRENT_EDIT, "[%s] has changed since it was checked".formatted(id));
                }
                yield next(id, then, last, exists, generation);
            }
            case Condition.Followed(long _, Stamp stamp, boolean replacesAny) -> {
                if (!replacesAny
                        && last != null
                        && (exists ? last.seqNo() >= stamp.seqNo() : last.seqNo() > stamp.seqNo())) {
                    throw conflict(id, "the follower has this write already");
                }
                yield stamp.version();
            }
            case Condition.ExternalVersion(long version, boolean mayEqual) -> {
                if (last != null && (version < last.version() || (version == last.version() && !mayEqual))) {
                    throw conflict(
                            id,
                            "current version [%d] is higher %s the one provided [%d]"
                                    .formatted(last.version(), mayEqual ? "than" : "or equal to", version));
                }
                yield version;
            }
        };
    }

    /** A follower takes only the writes of its present run, and any other collection takes none of those. */
    static void requireRightWriter(Condition condition, @Nullable Follower follower) {
        if (condition instanceof Condition.Followed followed) {
            if (follower == null || follower.run() != followed.run()) {
                throw new CleaveException(ErrorCode.TASK_CANCELLED, "this run of the follower has ended");
            }
        } else if (follower != null) {
            throw new CleaveException(
                    ErrorCode.CLUSTER_BLOCK,
                    "this index follows [%s:%s], and takes no other writes until [_ccr/unfollow]"
                            .formatted(follower.remote(), follower.leaderName()));
        }
    }

    static CleaveException conflict(String id, String why) {
        return new CleaveException(ErrorCode.VERSION_CONFLICT_ENGINE, "[%s]: version conflict, %s".formatted(id, why));
    }
}
