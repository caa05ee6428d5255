package io.cleave.node.coordination.remote;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few nodes of one remote that this node calls. They are found from the seeds, and replaced as they fail. */
final class Gateways {
    /** How often gateways in use are checked against the remote's nodes, and more are looked for. */
    private static final Duration REVIEW = Duration.ofSeconds(10);

    /**
     * What the last handshake led to.
     *
     * @param offered how many of the remote's nodes may be gateways
     */
    record Known(List<URI> gateways, int offered, int protocol) {}

    private final Remote remote;
    private final Supplier<RemoteClient> lines;
    private final AtomicInteger turn = new AtomicInteger();

    /** The remote lists a dead node for some seconds yet, so one that failed is passed over while there are others. */
    private final Map<URI, Deadline> suspects = new ConcurrentHashMap<>();

    private volatile Known known = new Known(List.of(), 0, 0);
    private volatile Deadline reviewDue = Deadline.now();

    Gateways(Remote remote, Supplier<RemoteClient> lines) {
        this.remote = remote;
        this.lines = lines;
    }

    Known known() {
        return known;
    }

    /** The next gateway in turn that has not been tried, or null if the remote has none. */
    @Nullable
    URI next(Set<URI> tried, Deadline deadline) {
        List<URI> untried = untried(tried);
        if (untried.isEmpty()) {
            discover(tried, deadline);
            untried = untried(tried);
        } else if (reviewDue.hasPassed()) {
            reviewDue = Deadline.after(REVIEW);
            var _ = CompletableFuture.runAsync(
                    () -> discover(Set.of(), Deadline.after(REVIEW)), Thread::startVirtualThread);
        }
        return untried.isEmpty() ? null : untried.get(Math.floorMod(turn.getAndIncrement(), untried.size()));
    }

    private List<URI> untried(Set<URI> tried) {
        return known.gateways.stream()
                .filter(gateway -> !tried.contains(gateway))
                .toList();
    }

    synchronized void drop(URI gateway) {
        suspects.put(gateway, Deadline.after(REVIEW));
        known = new Known(untried(Set.of(gateway)), known.offered, known.protocol);
    }

    /** Asks the seeds and the gateways at once, so that a silent one delays nothing, and goes by the first answer. */
    void discover(Set<URI> tried, Deadline deadline) {
        // A line of its own, which leaves no connection to a seed that is not a gateway.
        try (RemoteClient remoteClient = lines.get()) {
            List<RemoteClient.Exchange> asked = Stream.concat(remote.seeds().stream(), known.gateways.stream())
                    .distinct()
                    .map(remoteClient::handshake)
                    .toList();
            try {
                choose(firstAnswer(asked, deadline), tried);
            } finally {
                asked.forEach(RemoteClient.Exchange::abandon);
            }
        }
    }

    private static Protocol.Handshake firstAnswer(List<RemoteClient.Exchange> asked, Deadline deadline) {
        List<RemoteClient.Exchange> waiting = new ArrayList<>(asked);
        List<CleaveException> failures = new ArrayList<>();
        while (!waiting.isEmpty() && !deadline.hasPassed()) {
            CompletableFuture.anyOf(waiting.stream()
                            .map(RemoteClient.Exchange::response)
                            .toArray(CompletableFuture<?>[]::new))
                    .exceptionally(failure -> failure)
                    .completeOnTimeout(deadline, deadline.remaining().toNanos(), TimeUnit.NANOSECONDS)
                    .join();
            for (RemoteClient.Exchange ended :
                    waiting.stream().filter(each -> each.response().isDone()).toList()) {
                waiting.remove(ended);
                try {
                    return ended.handshake();
                } catch (CleaveException failure) {
                    if (failure.code() == ErrorCode.FORBIDDEN) {
                        throw failure;
                    }
                    failures.add(failure);
                }
            }
        }
        waiting.forEach(silent -> failures.add(silent.failure("is silent")));
        throw new CleaveException(
                ErrorCode.CONNECT_TRANSPORT,
                failures.stream().map(CleaveException::reason).collect(Collectors.joining("; ")));
    }

    private synchronized void choose(Protocol.Handshake answer, Set<URI> tried) {
        String scheme = remote.seeds().getFirst().getScheme();
        List<URI> offered = new ArrayList<>();
        answer.gateways().forEach(node -> offered.add(Remote.address(scheme + "://" + node, "gateways")));
        suspects.values().removeIf(Deadline::hasPassed);
        List<URI> kept = known.gateways;
        Collections.shuffle(offered);
        offered.sort(Comparator.<URI, Boolean>comparing(tried::contains)
                .thenComparing(suspects::containsKey)
                .thenComparing(node -> !kept.contains(node)));
        long sound =
                offered.stream().filter(node -> !suspects.containsKey(node)).count();
        int count = Math.min(offered.size(), Math.clamp(sound, 1, remote.connections()));
        known = new Known(List.copyOf(offered.subList(0, count)), offered.size(), answer.protocol());
        reviewDue = Deadline.after(REVIEW);
    }
}
