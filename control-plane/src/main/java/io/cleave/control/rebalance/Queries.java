package io.cleave.control.rebalance;

import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Leader;
import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Operation;
import io.cleave.control.operation.State;
import io.cleave.control.state.ClusterState;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.springframework.stereotype.Component;

/** The actions that change nothing. */
@Component
final class Queries {
    private final Leader leader;

    Queries(Leader leader) {
        this.leader = leader;
    }

    record Status(String state, String msg) {}

    Answer requestStatus(Parameters parameters, boolean administers) {
        String id = parameters.required("requestid");
        return read(parameters, (state, membership) -> {
            Operation operation = state.operations().find(id);
            if (operation == null) {
                return Answer.of("status", new Status("notfound", "there is no operation [%s]".formatted(id)));
            }
            OperationView view = OperationView.of(operation, state, membership, administers);
            return Answer.of("status", new Status(view.state(), view.summary())).and("operation", view);
        });
    }

    Answer operations(Parameters parameters, boolean administers) {
        int limit = parameters.number("limit", 1, 1000).orElse(50);
        Optional<State> wanted = parameters.choice("state", List.of(State.values()));
        return read(
                parameters,
                (state, membership) -> Answer.of(
                        "operations",
                        state.operations()
                                .newestFirst()
                                .filter(operation -> wanted.isEmpty()
                                        || wanted.get() == state.operations().state(operation.id()))
                                .limit(limit)
                                .map(operation -> OperationView.of(operation, state, membership, administers))
                                .toList()));
    }

    Answer clusterStatus(Parameters parameters) {
        Optional<String> collections = parameters.optional("collection");
        return read(
                parameters,
                (state, membership) -> Answer.of(
                        "cluster",
                        ClusterView.of(state, membership, Names.collections(state.topology(), collections))));
    }

    Answer loadStatus(Parameters parameters) {
        int limit = parameters.number("limit", 1, 1000).orElse(20);
        return read(parameters, (state, membership) -> Answer.of("load", LoadView.of(state, membership, limit)))
                .and("autopilot", leader.activeLeader().autopilotNotes());
    }

    Answer list(Parameters parameters) {
        return read(
                parameters,
                (state, _) -> Answer.of(
                        "collections",
                        List.copyOf(state.topology().collectionIds().keySet())));
    }

    private Answer read(Parameters parameters, BiFunction<ClusterState, Membership, Answer> query) {
        parameters.requireNoMore();
        ActiveLeader activeLeader = leader.activeLeader();
        return query.apply(activeLeader.published().state(), activeLeader.membership());
    }
}
