package io.cleave.node.shard.role;

import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.files.Volume;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.shard.following.Follower;
import io.cleave.node.shard.following.LogLease;
import io.cleave.node.storage.index.Remapper;
import io.cleave.node.storage.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time that a core holds one role. All of the role's waits and background jobs belong to it, so ending it stops
 * them all, and a fault in any of them fails the core.
 */
public final class RoleContext {
    /** How long a promise not to lead, or a leave to search, lasts. */
    public static final Duration LEASE = Duration.ofMillis(1500);

    private static final Duration RETRY_DELAY = Duration.ofMillis(100);

    /** Stands in for "never": replicas can free their logs only at a checkpoint. */
    private static final Duration LONGEST_REFRESH_INTERVAL = Duration.ofMinutes(5);

    private final RoleHost owner;
    private volatile boolean ended;

    public RoleContext(RoleHost owner) {
        this.owner = owner;
    }

    public RoleHost owner() {
        return owner;
    }

    public CoreId core() {
        return owner.id();
    }

    public NodeServices node() {
        return owner.node();
    }

    public String localNode() {
        return node().topologies().localNode();
    }

    /** The shard in the node's current topology. */
    public Shard shard() {
        Shard shard = owner.shard();
        if (shard == null || ended) {
            throw unavailable("has changed its role");
        }
        return shard;
    }

    public DocumentCollection collection() {
        return node().topologies().current().collection(core().collectionId());
    }

    /** The mapping of this core's generation. */
    public Indexing indexing() {
        DocumentCollection collection = collection();
        if (collection.shard(core().shard()) == null) {
            throw unavailable("is no longer wanted");
        }
        return node().mappings().indexing(collection, core().shard());
    }

    /** What this shard's documents, or those of one of its sources, go through, if a remap is replacing that shard. */
    public @Nullable Remapper remapperAfter(int shard) {
        return node().remappers().after(collection(), shard);
    }

    public Definition definition() {
        return collection().definition();
    }

    /** Opens a folder of segments. A staged copy reads each file into memory as it opens, so that it is warm when published. */
    public Directory openDirectory(Path folder) throws IOException {
        return Volume.MACHINE.segments(folder, () -> {
            DocumentCollection collection =
                    node().topologies().current().collections().get(core().collectionId());
            return collection != null && collection.copyOf() != null;
        });
    }

    /** Whether a new shard is being made from this one, and may still need its log. */
    public boolean isSource() {
        return collection().shards().anyMatch(shard -> shard.sources().contains(core().shard()));
    }

    /** The position after which every copy keeps its log, since any may be the primary that a new shard or a follower reads. */
    public long logNeededAfter(Log log) {
        return isSource()
                ? Long.MIN_VALUE
                : LogLease.neededAfter(
                        node().topologies().current(),
                        core(),
                        log.bytes(),
                        node().disk().spareBytes());
    }

    /** Null unless the collection follows one in another cluster. */
    public @Nullable Follower follower() {
        return Follower.ENTRIES.named(node().topologies().current(), core().collectionId());
    }

    public boolean hasRefreshInterval() {
        return definition().settings().containsKey(CollectionSettings.REFRESH_INTERVAL.name());
    }

    public Duration refreshInterval() {
        Duration interval = CollectionSettings.REFRESH_INTERVAL.in(definition());
        return interval.isNegative() ? LONGEST_REFRESH_INTERVAL : interval;
    }

    public <Q, A> A call(String node, Action<Q, A> action, Q request, Duration timeout) {
        checkOpen();
        return node().transport().call(node, action, request, timeout);
    }

    public void checkOpen() {
        if (ended) {
            throw unavailable("has changed its role");
        }
    }

    /** An error that makes the caller route again. */
    public CleaveException unavailable(String why) {
        return new CleaveException(
                ErrorCode.UNAVAILABLE_SHARDS, "core %s on %s %s".formatted(core(), localNode(), why));
    }

    public void changed() {
        owner.signal().raise();
    }

    /** Waits for the condition, and says whether it came in time. Throws if the role ends. */
    public boolean await(BooleanSupplier condition, Deadline deadline) {
        boolean holds = owner.signal().await(() -> ended || condition.getAsBoolean(), deadline);
        checkOpen();
        return holds;
    }

    /** Runs work for a request. An error with a code is its answer; any other fails the core. */
    public <T extends @Nullable Object> T guard(IOSupplier<T> work) {
        checkOpen();
        try {
            return work.get();
        } catch (CleaveException refusal) {
            throw refusal;
        } catch (IOException | RuntimeException | Error failure) {
            throw fail(failure);
        }
    }

    /** As {@link #guard}, for work with no result. It returns true, to answer with. */
    public boolean perform(IORunnable work) {
        return guard(() -> {
            work.run();
            return true;
        });
    }

    /** A job that tries again after an error with a code, and fails the core after any other. */
    public Job job(String name, Job.Task task) {
        Job.Task whileOpen = () -> {
            checkOpen();
            task.run();
        };
        return new Job(core() + " " + name, whileOpen, (job, failure) -> {
            if (!(failure instanceof CleaveException)) {
                var _ = fail(failure);
            } else if (!ended) {
                job.wakeAfter(RETRY_DELAY);
            }
        });
    }

    /** Ends the role at once, so that nothing more is acknowledged or published, and returns the error to answer with. */
    public CleaveException fail(Throwable failure) {
        // Once the role has ended, its files close under whatever still runs: those are no faults.
        if (!ended) {
            end();
            owner.fail(failure);
            return unavailable("has failed: " + failure);
        }
        return unavailable("has changed its role");
    }

    public void end() {
        ended = true;
        changed();
    }
}
