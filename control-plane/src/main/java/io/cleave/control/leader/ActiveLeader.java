package io.cleave.control.leader;

import static java.util.Objects.requireNonNull;

import io.cleave.control.decision.CatalogLimit;
import io.cleave.control.decision.Decider;
import io.cleave.control.membership.Membership;
import io.cleave.control.membership.RunningClock;
import io.cleave.control.operation.Progress;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.state.Commit;
import io.cleave.control.state.Draft;
import io.cleave.control.store.Store;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One spell as the active control plane. Requests use it from any thread; {@link #step} is the leader's alone. */
public final class ActiveLeader {
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Logger log = LoggerFactory.getLogger(ActiveLeader.class);

    private final Store store;
    private final long epoch;
    private final Decider decider;
    private final Timer commits;
    private final DecisionQueue decisionQueue = new DecisionQueue();
    private final Membership membership = new Membership(new RunningClock(System::nanoTime), decisionQueue::ring);
    private final TopologySpread spread = new TopologySpread();
    private final CatalogLimit catalogLimit =
            new CatalogLimit(membership::vitals, Runtime.getRuntime().maxMemory());
    private final Lineage lineage;
    private final Periodic second = new Periodic(Duration.ofSeconds(1));

    private final Periodic sweep = new Periodic(Duration.ofSeconds(30));
    private volatile Published published;
    private volatile boolean adopted;

    ActiveLeader(Store store, Store.Takeover takeover, Reshard.Limits limits, Timer commits) {
        this.store = store;
        this.epoch = takeover.epoch();
        this.decider = new Decider(membership, limits);
        this.commits = commits;
        this.lineage = new Lineage(store);
        this.published = Published.of(takeover);
    }

    public Published published() {
        return published;
    }

    /** The first state in which the operation has ended, or else the latest once the time is up. */
    public Published awaitEnd(String operationId, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        Published latest = published();
        while (latest.state().operations().get(operationId).ended() == null && System.nanoTime() < deadline) {
            latest.awaitNext(Duration.ofNanos(deadline - System.nanoTime()));
            latest = published();
        }
        return latest;
    }

    /** Why the autopilot is not acting. */
    public List<String> autopilotNotes() {
        return decider.autopilot().notes();
    }

    public Membership membership() {
        return membership;
    }

    /** For decisions alone, which run one at a time. */
    public CatalogLimit catalogLimit() {
        return catalogLimit;
    }

    public TopologySpread spread() {
        return spread;
    }

    public Lineage lineage() {
        return lineage;
    }

    /** Makes a decision on the leader's thread, and returns once what it changed is committed and published. */
    public <T> T decide(Function<Draft, T> decision) {
        return await(decisionQueue.add(decision, null));
    }

    /** As {@link #decide}, but does nothing if a version after {@code sentAfter} carried out a request of this id. */
    public void decideOnce(String requestId, long sentAfter, Consumer<Draft> decision) {
        await(decisionQueue.add(
                draft -> {
                    decision.accept(draft);
                    return true;
                },
                new Receipts.Key(requestId, sentAfter)));
    }

    private static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException failure) {
            throw CleaveException.of(requireNonNull(failure.getCause()));
        }
    }

    /**
     * Stores the newest topology that the nodes hold, and returns its version. That ends this leadership, and the next starts
     * from it.
     *
     * @param without nodes that the operator knows to hold no newer one
     */
    public synchronized long adopt(Set<String> without) {
        Adoption adoption = Adoption.plan(
                published.state(),
                lineage.offers(),
                node -> without.contains(node) || membership.hasJoined(node),
                Instant.now());
        adopted = true;
        wake();
        store.adopt(epoch, adoption.topology(), adoption.hashes(), adoption.commit());
        log.info(
                "adopted topology {} of cluster {}",
                adoption.topology().version(),
                adoption.topology().clusterId());
        return adoption.topology().version();
    }

    /** Waits for something to do, and commits all that is waiting as one change. False, or a throw, ends the leadership. */
    boolean step() throws InterruptedException {
        // The nodes speak first: a change made from a restored database would fork the history.
        if (!membership.hasHeardWhoRuns(published.topology())) {
            decisionQueue.awaitBell(TICK);
            return step(List.of(), false);
        }
        return step(decisionQueue.await(TICK), true);
    }

    private synchronized boolean step(List<DecisionQueue.Request<?>> requests, boolean mayDecide) {
        if (adopted) {
            requests.forEach(request -> request.fail(new CleaveException(
                    ErrorCode.CONTROL_PLANE_UNAVAILABLE, "the control plane is adopting a topology")));
            return false;
        }
        try {
            boolean timed = second.isDue();
            if (timed) {
                store.renew(epoch);
            }
            Optional<CleaveException> doubt = lineage.doubt();
            if (doubt.isPresent()) {
                requests.forEach(request -> request.fail(doubt.get()));
            } else if (mayDecide) {
                decideAndCommit(requests, timed);
            }
            return true;
        } catch (RuntimeException failure) {
            requests.forEach(request -> request.fail(new CleaveException(
                    ErrorCode.CONTROL_PLANE_UNAVAILABLE,
                    "the control plane lost its database; the change may not have been stored")));
            throw failure;
        }
    }

    private void decideAndCommit(List<DecisionQueue.Request<?>> requests, boolean timed) {
        Receipts receipts = new Receipts(store, published.topology().version());
        List<Runnable> answers = new ArrayList<>();
        Commit commit = decider.decide(
                published.state(),
                Instant.now(),
                draft -> requests.forEach(request -> answers.add(receipts.decide(request, draft))),
                !timed ? Decider.Scope.NEWS : sweep.isDue() ? Decider.Scope.EVERYTHING : Decider.Scope.TIMERS);
        if (!commit.isEmpty()) {
            commits.record(() -> store.write(epoch, commit, receipts.carriedOut()));
            Published old = published;
            published = old.after(commit);
            old.superseded().complete(null);
            describe(commit);
        }
        answers.forEach(Runnable::run);
    }

    private static void describe(Commit commit) {
        if (commit.change() != null) {
            commit.change()
                    .nodes()
                    .forEach(node -> log.info("{} is {}", node.name(), node.live() ? "live" : "not live"));
        }
        commit.tasks().stream()
                .filter(task -> !(task.progress() instanceof Progress.Moving))
                .forEach(task ->
                        log.info("operation {} on [{}]: {}", task.operationId(), task.collection(), task.progress()));
    }

    void wake() {
        decisionQueue.ring();
    }

    void end(CleaveException reason) {
        decisionQueue.close(reason);
        published.superseded().complete(null);
    }
}
