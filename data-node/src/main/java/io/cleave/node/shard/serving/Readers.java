package io.cleave.node.shard.serving;

import io.cleave.model.topology.CoreId;
import org.apache.lucene.index.DirectoryReader;

/** This node's cores, as searches see them. Any in-sync copy of a shard that owns its range may be searched. */
public interface Readers {
    /**
     * The core's newest searchable state, which holds every write that a refresh has returned for. The caller must
     * {@code decRef} it. Until then it stays readable, even if the core is retired and deleted.
     *
     * <p>The call is a few volatile reads while the core holds its lease, and may block for a moment when it does not.
     * Segments keep their cache keys from one reader to the next. Copies that are at the same checkpoint number their
     * documents alike.
     *
     * @throws io.cleave.model.error.CleaveException UNAVAILABLE_SHARDS if this copy cannot answer now, or no longer owns
     *     its range: the caller tries another copy, or the newer layout
     */
    DirectoryReader acquire(CoreId core);

    /**
     * Says that a search has failed on the core for no known reason.
     *
     * @throws io.cleave.model.error.CleaveException UNAVAILABLE_SHARDS if its files turn out to be damaged
     */
    void suspect(CoreId core);
}
