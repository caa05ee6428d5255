package io.cleave.control.rebalance;

import io.cleave.control.decision.Editor;
import io.cleave.control.decision.Planning;
import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Published;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Operation;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Draft;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.RemapRequest;
import io.cleave.model.topology.DocumentCollection;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import tools.jackson.core.type.TypeReference;

/** Runs the remaps that nodes ask for, which they have checked against mappings that only they can read. */
public final class Remaps {
    private static final Duration WAIT = Duration.ofSeconds(2);
    private static final TypeReference<Map<String, Object>> OBJECT = new TypeReference<>() {};

    private Remaps() {}

    public static RemapRequest.Reply serve(ActiveLeader leader, RemapRequest request) {
        if (request.mode() == RemapRequest.Mode.DRY_RUN) {
            Draft draft = new Draft(leader.published().state(), Instant.now());
            PlanView plan = PlanView.of(plan(draft, leader, request).entries());
            return new RemapRequest.Reply(
                    RebalanceApi.JSON.convertValue(plan, OBJECT),
                    true,
                    null,
                    draft.topology().version());
        }
        if (!request.parts().isEmpty()) {
            leader.decide(draft -> submit(draft, leader, request));
        }
        Published published = leader.published();
        if (request.mode() == RemapRequest.Mode.WAIT) {
            published = leader.awaitEnd(request.id(), WAIT);
        }
        ClusterState state = published.state();
        Operation operation = state.operations().get(request.id());
        return new RemapRequest.Reply(
                RebalanceApi.JSON.convertValue(OperationView.of(operation, state, leader.membership(), true), OBJECT),
                operation.ended() != null,
                state.operations()
                        .failure(request.id())
                        .map(failed -> new ControlProtocol.Failure(failed.code(), failed.reason()))
                        .orElse(null),
                state.topology().version());
    }

    private static String submit(Draft draft, ActiveLeader leader, RemapRequest request) {
        if (draft.operations().find(request.id()) == null) {
            draft.operations().requireRoom();
            plan(draft, leader, request).submit(request.id(), "REMAP", null);
            draft.attribute(
                    request.id(),
                    request.requester(),
                    request.parts().getFirst().summary());
        }
        return request.id();
    }

    private static Planning plan(Draft draft, ActiveLeader leader, RemapRequest request) {
        Planning planning = new Planning(draft, leader.membership());
        for (RemapRequest.Part part : request.parts()) {
            DocumentCollection collection = draft.topology().collection(part.collectionId());
            Editor.validate(part.remap().appliedTo(collection.definition()));
            planning.add(collection, new Goal.Redefine(part.remap(), part.shards(), null));
        }
        return planning;
    }
}
