package io.cleave.simulation.cluster;

import io.cleave.control.decision.Decider;
import io.cleave.control.membership.Membership;
import io.cleave.control.membership.RunningClock;
import io.cleave.control.operation.Operations;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.state.Draft;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Receipt;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import io.cleave.node.cluster.concurrent.Signal;
import io.cleave.simulation.machine.Host;
import io.cleave.simulation.machine.Network;
import io.cleave.simulation.machine.Scheduler;
import io.cleave.simulation.machine.SimulatedClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The leader's decisions, on a state that outlives its process as it would in the database. */
public final class SimulatedControlPlane {
    public static final String NAME = "control-plane";

    private static final Duration TICK = Duration.ofMillis(250);
    private static final int TICKS_PER_TIMERS = 4;
    private static final Reshard.Limits LIMITS = new Reshard.Limits(Duration.ofMinutes(5), Long.MAX_VALUE);

    private record Request(BiConsumer<Draft, Membership> decision, CompletableFuture<Long> answer) {}

    private final Scheduler scheduler;
    private final Network network;
    private final Signal committed = new Signal();
    private final List<TopologyChange> changes = new ArrayList<>();
    private ClusterState state = ClusterState.of(Topology.founding("simulated"), Operations.NONE);
    private Leader leader;

    SimulatedControlPlane(Scheduler scheduler, Network network) {
        this.scheduler = scheduler;
        this.network = network;
        start();
    }

    public ClusterState state() {
        return state;
    }

    public List<TopologyChange> changes() {
        return changes;
    }

    public Host host() {
        return leader.host;
    }

    public void start() {
        leader = new Leader();
        network.listen(leader.host);
        leader.host.start(leader::lead);
    }

    /** Waits for the next version of the topology, and says whether it came. */
    public boolean awaitChange(Duration limit) {
        long seen = state.topology().version();
        return committed.await(() -> state.topology().version() > seen, Deadline.after(limit));
    }

    /** Asks from another process, and gives the version that holds the decision. */
    public CompletableFuture<Long> decide(String from, BiConsumer<Draft, Membership> decision) {
        return call(from, Duration.ofSeconds(5), () -> {
            Request request = new Request(decision, new CompletableFuture<>());
            leader.requests.add(request);
            leader.ring();
            return Futures.await(request.answer);
        });
    }

    CompletableFuture<Update> watch(String from, long version) {
        return call(from, ControlProtocol.WATCH_WAIT.plusSeconds(2), () -> {
            committed.await(() -> state.topology().version() > version, Deadline.after(ControlProtocol.WATCH_WAIT));
            return version == 0
                    ? new Update(state.topology(), List.of())
                    : new Update(
                            null,
                            changes.stream()
                                    .filter(change -> change.version() > version)
                                    .toList());
        });
    }

    CompletableFuture<Receipt> report(Report report) {
        return call(
                report.node().name(), Duration.ofSeconds(2), () -> leader.membership.accept(report, state.topology()));
    }

    private <A> CompletableFuture<A> call(String from, Duration timeout, Callable<A> work) {
        return network.call(from, NAME, timeout, ErrorCode.CONTROL_PLANE_UNAVAILABLE, work);
    }

    private final class Leader {
        final Host host = new Host(NAME, scheduler);
        final Membership membership =
                new Membership(new RunningClock(() -> scheduler.now().toNanos()), this::ring);
        final List<Request> requests = new ArrayList<>();
        private final Signal bell = new Signal();
        private boolean rung;

        void ring() {
            rung = true;
            bell.raise();
        }

        void lead() {
            Decider decider = new Decider(membership, LIMITS);
            for (Deadline timers = Deadline.now(); ; ) {
                bell.await(() -> rung, Deadline.after(TICK));
                rung = false;
                boolean timed = timers.hasPassed();
                timers = timed ? Deadline.after(TICK.multipliedBy(TICKS_PER_TIMERS)) : timers;
                if (membership.hasHeardWhoRuns(state.topology())) {
                    decide(decider, timed ? Decider.Scope.EVERYTHING : Decider.Scope.NEWS);
                }
            }
        }

        private void decide(Decider decider, Decider.Scope scope) {
            List<Request> taken = List.copyOf(requests);
            requests.clear();
            Commit commit = decider.decide(
                    state,
                    SimulatedClock.START.plus(scheduler.now()),
                    draft -> taken.forEach(request -> apply(request, draft)),
                    scope);
            if (!commit.isEmpty()) {
                scheduler.sleep(scheduler.between(Duration.ofMillis(1), Duration.ofMillis(30)));
                state = commit.state();
                Stream.ofNullable(commit.change()).forEach(changes::add);
                committed.raise();
            }
            taken.forEach(request -> request.answer.complete(state.topology().version()));
        }

        private void apply(Request request, Draft draft) {
            try {
                draft.atomically(_ -> {
                    request.decision.accept(draft, membership);
                    return true;
                });
            } catch (CleaveException refusal) {
                request.answer.completeExceptionally(refusal);
            }
        }
    }
}
