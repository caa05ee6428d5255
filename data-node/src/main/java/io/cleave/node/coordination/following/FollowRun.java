package io.cleave.node.coordination.following;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.remote.Remotes;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.shard.following.Follower;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.document.GetResult;
import io.cleave.node.storage.document.Visibility;
import io.cleave.node.storage.document.Write;
import io.cleave.node.storage.document.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's spell at the work of one follower. Each step reads the leader's logs, and then copies a page of documents if a copy is
 * under way. The two take turns on one thread, so whatever changes after a document was copied is still to come in a log.
 */
final class FollowRun {
    private static final Logger LOG = LoggerFactory.getLogger(FollowRun.class);
    private static final Duration BUSY_PAUSE = Duration.ofMillis(20);
    private static final Duration IDLE_PAUSE = Duration.ofMillis(320);
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(10);
    private static final Duration LEASE_RENEWAL = Duration.ofHours(1);
    private static final Duration EDIT_TIME = Duration.ofSeconds(1);
    private static final long PAGE_BYTES = 4 << 20;

    /** What a run works with. */
    record Services(Remotes remotes, Catalog catalog, Mirror mirror, Documents documents, KeyScan keys) {}

    private final Services services;
    private final String id;
    private final Follower follower;
    private final LeaderLink leader;
    private final FollowStatus.Tracker status;
    private Follower.Progress progress;
    private Follower.Progress saved;
    private Deadline nextSave = Deadline.now();
    private Deadline nextRenewal = Deadline.now();
    private Duration pause = BUSY_PAUSE;
    private long definitionVersion;
    private int pageSize = 1;

    FollowRun(Services services, String id, Follower follower, FollowStatus.Tracker status) {
        this.services = services;
        this.id = id;
        this.follower = follower;
        this.status = status;
        leader = new LeaderLink(services.remotes, follower.remote());
        progress = follower.progress();
        saved = progress;
    }

    long number() {
        return follower.run();
    }

    /** Says how long to wait before the next. */
    Duration step() {
        long startMillis = System.currentTimeMillis();
        ToLeader.Answer answer = leader.ask(
                ToLeader.READ, new ToLeader.Place(follower.leaderId(), progress.positions(), progress.losses()));
        ToLeader.State state = answer.state();
        if (state.definitionVersion() > definitionVersion) {
            takeDefinition(state.definitionVersion());
        }
        write(answer.changes().stream()
                .map(change -> new Write(
                        change.key().id(), change.routing(), change.source(), followed(change.stamp(), false)))
                .toList());
        boolean startsCopy = state.skipped() || state.generation() > progress.generation();
        progress = new Follower.Progress(
                state.positions(),
                Math.max(state.generation(), progress.generation()),
                Math.max(state.losses(), progress.losses()),
                startsCopy ? "" : progress.copiedThrough());
        if (startsCopy) {
            status.copyStarted();
            // Now, or a page that keeps failing would leave a gap that nothing tells of.
            save();
        }
        String copiedThrough = progress.copiedThrough();
        if (copiedThrough != null) {
            progress = progress.copiedThrough(copyAfter(copiedThrough));
        }
        boolean copying = progress.copiedThrough() != null;
        if ((copiedThrough != null && !copying) || nextSave.hasPassed()) {
            save();
        }
        status.read(startMillis, copying, state.bytesLeft(), state.failure());
        pause = answer.changes().isEmpty() ? Collections.min(List.of(pause.multipliedBy(2), IDLE_PAUSE)) : BUSY_PAUSE;
        return copying || state.bytesLeft() > 0 ? Duration.ZERO : pause;
    }

    private void takeDefinition(long needed) {
        Definition definition = leadersDefinition();
        if (definition.version() < needed) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS, "the leader's new mapping has yet to reach all of its nodes");
        }
        services.mirror.takeMapping(id, definition, Deadline.after(EDIT_TIME));
        definitionVersion = definition.version();
        takeAliases(definition);
    }

    private Definition leadersDefinition() {
        return leader.ask(ToLeader.DESCRIBE, follower.leaderId()).definition();
    }

    /** No document waits for an alias. */
    private void takeAliases(Definition definition) {
        tolerating(
                "take its leader's aliases",
                () -> services.mirror.takeAliases(id, definition, Deadline.after(EDIT_TIME)));
    }

    /** Makes the next keys of either side equal, and returns the last of them, or null at the end. */
    private @Nullable String copyAfter(String after) {
        int count = pageSize;
        // If this page fails, it may be for its size.
        pageSize = 1;
        KeyScan.Page page = KeyScan.Page.union(
                List.of(
                        leader.ask(ToLeader.KEYS, new ToLeader.Scan(follower.leaderId(), after, count)),
                        services.keys.after(id, new BytesRef(Base64.getDecoder().decode(after)), count)),
                count);
        List<Key> keys = page.keys().stream().map(Key::of).toList();
        List<Optional<Found>> held = leader.ask(ToLeader.GET, new ToLeader.Gets(follower.leaderId(), keys));
        List<Write> writes = new ArrayList<>();
        List<Key> absent = new ArrayList<>();
        long bytes = 1;
        for (int i = 0; i < keys.size(); i++) {
            Found found = held.get(i).orElse(null);
            if (found != null) {
                writes.add(replacing(found.document(), found.document().source(), found.stamp()));
                bytes += found.document().source().length;
            } else {
                absent.add(keys.get(i));
            }
        }
        for (GetResult own : services.documents.get(id, absent, Deadline.after(Rerouting.PATIENCE))) {
            Found surplus = own.orThrow();
            if (surplus != null) {
                // Its own sequence number may be of a history that the leader has lost, and must not outrank the
                // leader's next.
                Stamp had = surplus.stamp();
                writes.add(replacing(surplus.document(), null, new Stamp(had.version(), 0, had.term())));
                bytes += surplus.document().source().length;
            }
        }
        write(writes);
        pageSize = Math.clamp(PAGE_BYTES * keys.size() / bytes, 1, Math.min(4 * count, ToLeader.MAX_KEYS));
        return page.isLast()
                ? null
                : Base64.getEncoder()
                        .encodeToString(BytesRef.deepCopyOf(page.keys().getLast()).bytes);
    }

    private Write replacing(StoredDocument document, @Nullable BytesRef source, Stamp stamp) {
        return new Write(document.id(), document.routing(), source, followed(stamp, true));
    }

    private Condition followed(Stamp stamp, boolean replacesAny) {
        return new Condition.Followed(follower.run(), stamp, replacesAny);
    }

    private void write(List<Write> writes) {
        if (writes.isEmpty()) {
            return;
        }
        for (WriteResult result :
                services.documents.write(id, writes, Visibility.LATER, Deadline.after(Rerouting.PATIENCE))) {
            if (result instanceof WriteResult.Failed(String document, CleaveException failure)
                    && failure.code() != ErrorCode.VERSION_CONFLICT_ENGINE) {
                throw new CleaveException(
                        failure.code(), "cannot take the document [%s]: %s".formatted(document, failure.reason()));
            }
        }
        status.wrote(writes.size());
    }

    /** Following goes on without either control plane: what is not saved is only done again by the next run. */
    private void save() {
        nextSave = Deadline.after(SAVE_INTERVAL);
        tolerating("save its progress", () -> {
            boolean moved = !progress.equals(saved);
            if (moved) {
                services.catalog.commit(this::saving, Deadline.after(EDIT_TIME));
                saved = progress;
            }
            if (moved || nextRenewal.hasPassed()) {
                leader.lease(id, follower.leaderId(), saved.positions());
                nextRenewal = Deadline.after(LEASE_RENEWAL);
            }
            // The aliases of several followers can cross, as in a rollover, and this sets them right.
            takeAliases(leadersDefinition());
        });
    }

    private List<Edit> saving(Topology topology) {
        Follower stored = Follower.ENTRIES.named(topology, id);
        return stored != null && stored.run() == follower.run()
                ? List.of(stored.at(progress).storedFor(id))
                : List.of();
    }

    private void tolerating(String what, Runnable work) {
        try {
            work.run();
        } catch (CleaveException failure) {
            LOG.info(
                    "The follower of [{}:{}] could not {}: {}",
                    follower.remote(),
                    follower.leaderName(),
                    what,
                    failure.reason());
        }
    }
}
