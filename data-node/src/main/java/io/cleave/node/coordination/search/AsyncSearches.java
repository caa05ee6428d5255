package io.cleave.node.coordination.search;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Searches that outlive their requests. The node that runs one keeps its answer in memory, and other nodes pass requests for it on. */
@Component
public final class AsyncSearches {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);
    private static final Codec<Id> ID = new Codec<>(
            (out, id) -> out.writeString(id.node).writeString(id.key).writeBoolean(id.typedKeys),
            in -> new Id(in.readString(), in.readString(), in.readBoolean()));
    private static final Action<Poll, Progress> POLL = new Action<>(
            "search/async",
            new Codec<>(
                    (out, poll) -> out.writeString(poll.id)
                            .writeNumber(poll.waitMillis)
                            .writeNumber(poll.keepMillis),
                    in -> new Poll(in.readString(), in.readNumber(), in.readNumber())),
            new Codec<>(
                    (out, progress) -> out.writeOptional(progress.id, WireWriter::writeString)
                            .writeNumber(progress.started)
                            .writeNumber(progress.expires)
                            .writeOptional(
                                    progress.end,
                                    (_, end) -> out.writeNumber(end.time)
                                            .writeOptional(end.answer, WireWriter::writeBytes)
                                            .writeOptional(end.failure, Codec.FAILURE::write)),
                    in -> new Progress(
                            in.readOptional(WireReader::readString),
                            in.readNumber(),
                            in.readNumber(),
                            in.readOptional(_ -> new End(
                                    in.readNumber(),
                                    in.readOptional(WireReader::readBytes),
                                    in.readOptional(Codec.FAILURE::read))))));
    private static final Action<String, Boolean> DELETE =
            Action.unmetered("search/delete-async", Codec.STRING, Codec.BOOLEAN);

    /** How a search ended: with the JSON of its answer, or with a failure. */
    public record End(
            long time, @Nullable BytesRef answer, @Nullable CleaveException failure) {}

    /** How far a search has come. Times are in milliseconds since 1970, and one that is not kept has no id. */
    public record Progress(
            @Nullable String id,
            long started,
            long expires,
            @Nullable End end) {}

    private record Id(String node, String key, boolean typedKeys) {}

    private record Poll(String id, long waitMillis, long keepMillis) {}

    private static final class Running {
        final long started = System.currentTimeMillis();
        final Cancellation cancellation = new Cancellation();
        final CompletableFuture<End> end = new CompletableFuture<>();
        final CompletableFuture<Boolean> dropped = new CompletableFuture<>();
        volatile long expires;

        /** The share is given back when the search is dropped, or now if it has been. */
        void keep(CursorQuota.Share share) {
            var _ = dropped.thenRun(share::close);
        }
    }

    private final Transport transport;
    private final Topologies topologies;
    private final CursorQuota quota;
    private final Map<String, Running> kept = new ConcurrentHashMap<>();

    AsyncSearches(Transport transport, Topologies topologies, HeldViews holds, CursorQuota quota) {
        this.transport = transport;
        this.topologies = topologies;
        this.quota = quota;
        holds.everySecond(() -> kept.forEach((id, search) -> {
            if (search.expires < System.currentTimeMillis()) {
                drop(id);
            }
        }));
        transport.serve(POLL, (poll, _) -> {
            Running search = kept.get(poll.id);
            if (search == null) {
                throw missing(poll.id);
            }
            search.expires = Math.max(search.expires, System.currentTimeMillis() + poll.keepMillis);
            return await(poll.id, search, poll.waitMillis);
        });
        transport.serve(DELETE, (id, _) -> drop(id));
    }

    /** Starts the work, which gives the JSON of its answer. If it ends within the wait, it is kept only if the caller asks for that. */
    public Progress submit(
            Function<Cancellation, BytesRef> work,
            boolean typedKeys,
            Duration wait,
            Duration keepAlive,
            boolean keptIfDone) {
        String id = OpaqueIds.encode(
                ID, new Id(topologies.localNode(), UUID.randomUUID().toString(), typedKeys));
        Running search = new Running();
        search.expires = search.started + keepAlive.toMillis();
        MemoryAccount memory = MemoryAccount.current().fork();
        try {
            search.keep(quota.forScroll(1024));
        } catch (CleaveException full) {
            memory.close();
            throw full;
        }
        kept.put(id, search);
        Thread.startVirtualThread(() -> {
            try (memory) {
                search.end.complete(memory.run(() -> finish(work, search)));
            }
        });
        Progress progress = await(id, search, wait.toMillis());
        if (progress.end == null || keptIfDone) {
            return progress;
        }
        drop(id);
        return new Progress(null, progress.started, progress.expires, progress.end);
    }

    private End finish(Function<Cancellation, BytesRef> work, Running search) {
        try {
            BytesRef answer = work.apply(search.cancellation);
            search.keep(quota.forScroll(answer.bytes.length));
            return new End(System.currentTimeMillis(), answer, null);
        } catch (RuntimeException failure) {
            return new End(System.currentTimeMillis(), null, Errors.classify(failure));
        }
    }

    private static Progress await(String id, Running search, long millis) {
        search.end
                .handle((_, _) -> true)
                .completeOnTimeout(false, Math.min(millis, LONGEST_WAIT.toMillis()), TimeUnit.MILLISECONDS)
                .join();
        return new Progress(id, search.started, search.expires, search.end.isDone() ? search.end.join() : null);
    }

    /** Waits for so long for the search to end, and keeps it for at least so long from now. */
    public Progress poll(String id, Duration wait, Duration keepAlive) {
        return transport.call(
                nodeOf(id), POLL, new Poll(id, wait.toMillis(), keepAlive.toMillis()), LONGEST_WAIT.plusMinutes(1));
    }

    /** Cancels the search, or forgets its answer. */
    public void delete(String id) {
        if (!transport.call(nodeOf(id), DELETE, id, LONGEST_WAIT)) {
            throw missing(id);
        }
    }

    /** Whether its submission said that the keys of its answer name their types. */
    public static boolean hasTypedKeys(String id) {
        return OpaqueIds.decode(ID, id).typedKeys;
    }

    private String nodeOf(String id) {
        String node = OpaqueIds.decode(ID, id).node;
        if (!topologies.current().isLive(node)) {
            throw missing(id);
        }
        return node;
    }

    private boolean drop(String id) {
        Running search = kept.remove(id);
        if (search != null) {
            search.cancellation.cancel();
            search.dropped.complete(true);
        }
        return search != null;
    }

    private static CleaveException missing(String id) {
        return new CleaveException(
                ErrorCode.RESOURCE_NOT_FOUND,
                "the async search [%s] has expired or been deleted, or its node has restarted".formatted(id));
    }
}
