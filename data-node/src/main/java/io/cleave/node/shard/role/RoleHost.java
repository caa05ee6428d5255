package io.cleave.node.shard.role;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.concurrent.Signal;
import org.jspecify.annotations.Nullable;

/** The core, as its roles see it. It outlasts them. */
public interface RoleHost {
    CoreId id();

    NodeServices node();

    /** The shard in the node's current topology, or null if it is gone. */
    @Nullable
    Shard shard();

    /** Raised after every change to the core that a thread may be waiting for. */
    Signal signal();

    /** The role's report has changed. */
    void reportChanged();

    /** Takes the core out of service, after a fault that leaves its memory or its disk in doubt. */
    void fail(Throwable failure);

    /** Until then an earlier primary may believe that it still leads, so this core must not. */
    Deadline promisedUntil();

    /** Extends {@link #promisedUntil} to a whole lease from now. */
    void promise();

    /** Reports how many of its sources' Lucene documents the core has indexed while it is being built. */
    void reportBuilt(long documents);

    /** Reports how many bytes of files the core has fetched while it is being made. */
    void reportFetched(long bytes);
}
