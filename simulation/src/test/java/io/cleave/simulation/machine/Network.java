package io.cleave.simulation.machine;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Carries requests and answers between hosts: late and out of order, and while it is lossy also twice or never. */
public final class Network {
    private static final Duration QUICKEST = Duration.ofNanos(50_000);

    private final Scheduler scheduler;
    private final Map<String, Host> listening = new HashMap<>();
    private final List<List<String>> cuts = new ArrayList<>();
    private int lossy;

    public Network(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void listen(Host host) {
        listening.put(host.name(), host);
    }

    /** Drops what goes in this one direction. Returns what mends it. */
    public Runnable cut(String from, String to) {
        cuts.add(List.of(from, to));
        return () -> cuts.remove(List.of(from, to));
    }

    /** Returns what ends it. */
    public Runnable beLossy() {
        lossy++;
        return () -> lossy--;
    }

    /** Runs the work on whichever host then has that name. Without an answer in time, it fails with this code. */
    public <A> CompletableFuture<A> call(
            String from, String to, Duration timeout, ErrorCode unanswered, Callable<A> work) {
        CompletableFuture<A> answer = new CompletableFuture<>();
        Supplier<RuntimeException> lost = () -> new CleaveException(unanswered, to + " gave no answer");
        Runnable cancel = scheduler.after(timeout, () -> answer.completeExceptionally(lost.get()));
        var _ = answer.whenComplete((_, _) -> cancel.run());
        // A connection that loses a message breaks in the end, which both ends notice.
        Runnable onLoss = () -> scheduler.after(
                scheduler.between(Duration.ofMillis(10), Duration.ofSeconds(10)),
                () -> answer.completeExceptionally(lost.get()));
        Runnable serve = () -> {
            Host host = listening.get(to);
            var _ = (host == null ? CompletableFuture.<A>failedFuture(lost.get()) : host.run(work, lost))
                    .whenComplete((value, failure) -> carry(to, from, onLoss, () -> {
                        var _ = failure == null
                                ? answer.complete(value)
                                : answer.completeExceptionally(CleaveException.of(failure));
                    }));
        };
        carry(from, to, onLoss, serve);
        if (lossy > 0 && scheduler.oneIn(10)) {
            scheduler.after(
                    scheduler.between(QUICKEST, Duration.ofSeconds(10)), () -> carry(from, to, () -> {}, serve));
        }
        return answer;
    }

    private void carry(String from, String to, Runnable onLoss, Runnable arrive) {
        if (cuts.contains(List.of(from, to)) || (lossy > 0 && scheduler.oneIn(15))) {
            onLoss.run();
        } else {
            scheduler.after(
                    scheduler.between(
                            QUICKEST,
                            Duration.ofMillis(lossy > 0 && scheduler.oneIn(10) ? 5000 : scheduler.oneIn(30) ? 100 : 3)),
                    arrive);
        }
    }
}
