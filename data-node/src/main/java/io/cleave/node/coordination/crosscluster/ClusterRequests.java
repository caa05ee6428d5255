package io.cleave.node.coordination.crosscluster;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.remote.Gateway;
import io.cleave.node.coordination.remote.Remote;
import io.cleave.node.coordination.remote.RemoteAction;
import io.cleave.node.coordination.remote.Remotes;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.SearchRun;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Has each cluster of a search do its share, all at once and under one deadline. */
@Component
public final class ClusterRequests {
    /** A remote stops at the deadline, and this gives what it has found the time to arrive. */
    private static final Duration WAY_BACK = Duration.ofMillis(500);

    private final Remotes remotes;
    private final Gateway gateway;

    /** One kind of request, and how this cluster does it, for itself and for others. */
    public record Kind<Q, A>(
            RemoteAction<ClusterRequest<Q>, A> action, BiFunction<ClusterRequest<Q>, SearchRun, A> local) {}

    /** The shares of one search, and how each cluster is to read its own. */
    public record Reach(List<ClusterScope> shares, IndexOptions options, Preference preference) {}

    ClusterRequests(Remotes remotes, Gateway gateway) {
        this.remotes = remotes;
        this.gateway = gateway;
    }

    public <Q, A> Kind<Q, A> serve(
            String name, Codec<Q> request, Codec<A> answer, BiFunction<ClusterRequest<Q>, SearchRun, A> local) {
        Kind<Q, A> kind = new Kind<>(ClusterRequest.action(name, request, answer), local);
        gateway.serve(
                kind.action,
                clusterRequest ->
                        local.apply(clusterRequest, clusterRequest.bounds().start(Cancellation.ofRequest())));
        return kind;
    }

    public Reach reach(String expression, IndexOptions options, Preference preference) {
        List<ClusterScope> shares = ClusterScope.split(expression, remotes.all().keySet());
        if (shares.isEmpty() && !options.allowNoIndices()) {
            throw IndexResolver.notFound(expression);
        }
        return new Reach(shares, options, preference);
    }

    /** The first failure that cannot be skipped stops the other clusters, and is thrown once they have all returned. */
    public <Q, A> List<ClusterResult<A>> run(
            Kind<Q, A> kind, Reach reach, SearchRun run, Function<ClusterScope, Q> requests) {
        reach.shares.forEach(ClusterRequests::requireAccess);
        Cancellation stop = new Cancellation();
        AtomicReference<@Nullable CleaveException> fatal = new AtomicReference<>();
        List<ClusterResult<A>> outcomes;
        try (var _ = run.cancellation().watch(stop::cancel)) {
            outcomes = Futures.inParallel(reach.shares, share -> {
                long start = System.nanoTime();
                try {
                    A answer = ask(kind, reach, share, requests.apply(share), run, stop);
                    return new ClusterResult<>(share, answer, null, millisSince(start));
                } catch (CleaveException failure) {
                    if (!maySkip(share, failure) && fatal.compareAndSet(null, failure)) {
                        stop.cancel();
                    }
                    return new ClusterResult<>(share, null, failure, millisSince(start));
                }
            });
        }
        CleaveException failure = fatal.get();
        if (failure != null) {
            throw failure;
        }
        return outcomes;
    }

    private static void requireAccess(ClusterScope share) {
        for (String part : share.isLocal() ? new String[0] : share.expression().split(",", -1)) {
            if (!part.startsWith("-")) {
                Caller.current().require(Privilege.READ, share.cluster() + ":" + part);
            }
        }
    }

    private <Q, A> A ask(
            Kind<Q, A> kind, Reach reach, ClusterScope share, Q request, SearchRun run, Cancellation stop) {
        Deadline deadline = share.isLocal() || run.timed()
                ? run.deadline()
                : run.deadline()
                        .orEarlier(Deadline.after(remotes.named(share.cluster()).timeout()));
        Supplier<ClusterRequest<Q>> clusterRequest = () -> new ClusterRequest<>(
                share,
                reach.options,
                reach.preference,
                new ClusterRequest.Bounds(
                        deadline.remaining().toNanos(), run.timed(), run.partial(), run.batchSize(), run.holdMillis()),
                request);
        if (!share.isLocal()) {
            return remotes.call(share.cluster(), kind.action, clusterRequest, deadline.plus(WAY_BACK), stop);
        }
        ClusterRequest<Q> own = clusterRequest.get();
        return kind.local.apply(own, own.bounds().start(stop));
    }

    /** Never a faulty request, and never held readers: a page without them would pass over their hits for good. */
    private boolean maySkip(ClusterScope share, CleaveException failure) {
        Remote remote = remotes.all().get(share.cluster());
        return remote != null
                && remote.skipUnavailable()
                && share.held() == null
                && failure.code().status() != 400;
    }

    private static long millisSince(long start) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }
}
