package io.cleave.control.decision;

import io.cleave.control.Fixtures;
import io.cleave.control.SimulatedNode;
import io.cleave.control.membership.Membership;
import io.cleave.control.membership.RunningClock;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Operations;
import io.cleave.control.operation.Progress;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Draft;
import io.cleave.model.control.Edit;
import io.cleave.model.load.LoadReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The leader's loop over simulated nodes, on a clock of its own and with no database. */
final class Simulation {
    final Map<String, SimulatedNode> nodes = new TreeMap<>();
    final Set<String> silent = new HashSet<>();
    /** Every topology so far. */
    final List<Topology> history = new ArrayList<>();

    ClusterState state = ClusterState.of(Topology.founding("cluster"), Operations.NONE);

    Function<Topology, List<LoadReport>> load = _ -> List.of();
    private long nanos;
    private Membership membership;
    private Decider decider;

    Simulation(int count) {
        restartControlPlane();
        IntStream.range(0, count).forEach(_ -> addNode());
        run(1);
    }

    void restartControlPlane() {
        membership = new Membership(new RunningClock(() -> nanos), () -> {});
        decider = new Decider(membership, new Reshard.Limits(Duration.ofSeconds(30), Long.MAX_VALUE));
    }

    void addNode() {
        String name = "n" + nodes.size();
        nodes.put(name, new SimulatedNode(Fixtures.node(name, "zone")));
    }

    void stall(boolean stalled) {
        nodes.values().forEach(node -> node.stalled = stalled);
    }

    /** Runs for so many simulated seconds, in steps of a fifth. */
    void run(int seconds) {
        IntStream.range(0, 5 * seconds).forEach(_ -> step(_ -> {}));
    }

    void step(Consumer<Draft> decision) {
        nanos += 200_000_000;
        nodes.values().stream()
                .filter(node -> !silent.contains(node.node.name()))
                .forEach(node -> membership.accept(node.report(topology()), topology()));
        if (nanos % LoadReport.INTERVAL.toNanos() == 0) {
            load.apply(topology()).forEach(membership.loads()::add);
        }
        state = decider.decide(state, Instant.EPOCH.plusNanos(nanos), decision, Decider.Scope.EVERYTHING)
                .state();
        history.add(topology());
    }

    void edit(Edit edit) {
        step(draft -> new Editor(draft, membership).apply(edit));
    }

    void roster(Consumer<NodeRoster> change) {
        step(draft -> change.accept(new NodeRoster(draft, membership)));
    }

    void create(String name, int shards, int replicas, Map<String, Object> settings) {
        edit(new Edit.CreateCollection(name, name, shards, Fixtures.definition(replicas, settings)));
        run(1);
    }

    void submit(String id, Consumer<Planning> request) {
        step(draft -> {
            Planning planning = new Planning(draft, membership);
            request.accept(planning);
            planning.submit(id, "TEST", null);
        });
    }

    void submit(String id, String collection, Goal goal) {
        submit(id, planning -> planning.add(collection(collection), goal));
    }

    Topology topology() {
        return state.topology();
    }

    DocumentCollection collection(String name) {
        return topology().named(name);
    }

    Progress progress(String id) {
        return state.operations().tasks(id).iterator().next().progress();
    }

    List<Integer> cores() {
        return nodes.keySet().stream().map(state.load()::cores).toList();
    }

    List<String> autopilotNotes() {
        return decider.autopilot().notes();
    }

    List<String> reasons() {
        return state.operations()
                .newestFirst()
                .map(Operation::reason)
                .filter(Objects::nonNull)
                .toList();
    }
}
