package io.cleave.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.decision.Cancellation;
import io.cleave.control.decision.Editor;
import io.cleave.control.decision.Planning;
import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.placement.Isolation;
import io.cleave.control.placement.Move;
import io.cleave.control.state.Draft;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.Remap;
import io.cleave.model.definition.SettingsChange;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.simulation.cluster.SimulatedCluster;
import io.cleave.simulation.cluster.SimulatedPipelines;
import io.cleave.simulation.machine.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Changes the layout, and sometimes thinks better of it. */
final class Operator {
    private static final String NAME = "operator";
    private static final int MOST_SHARDS = 3;

    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final boolean remaps;
    private int submitted;

    /** A remap can make a write need a new field, and so the control plane. */
    Operator(SimulatedCluster cluster, boolean remaps) {
        this.remaps = remaps;
        this.cluster = cluster;
        scheduler = cluster.scheduler();
    }

    void create() {
        Definition definition = new Definition(1, scheduler.oneIn(4) ? 2 : 1, Map.of(), mapping("long"), Map.of());
        Edit create = new Edit.CreateCollection(
                Clients.COLLECTION, Clients.COLLECTION, 1 + scheduler.random().nextInt(2), definition);
        ask((draft, membership) -> new Editor(draft, membership).apply(create));
    }

    private static Map<String, Object> mapping(String editionType) {
        return Map.of(
                "properties",
                Map.of(
                        "edition", Map.of("type", editionType),
                        "part", Map.of("type", "nested", "properties", Map.of("of", Map.of("type", "long")))));
    }

    /** The new mapping lacks the fields that writes have added, so the remap must add them again. */
    private Goal anyRemap() {
        SettingsChange sort = scheduler.oneIn(2)
                ? new SettingsChange(Map.of("index.sort.field", "edition"), List.of())
                : new SettingsChange(Map.of(), List.of("index.sort.*"));
        Remap remap = new Remap(
                mapping(scheduler.anyOf(List.of("long", "keyword"))),
                sort,
                null,
                scheduler.oneIn(2) ? SimulatedPipelines.named(submitted) : null);
        return new Goal.Redefine(
                remap, scheduler.oneIn(2) ? null : 1 + scheduler.random().nextInt(MOST_SHARDS), null);
    }

    void operate() {
        String id = "operation-" + ++submitted;
        Goal goal = anyGoal(cluster.topology().collection(Clients.COLLECTION));
        ask((draft, membership) -> {
            if (draft.operations().find(id) == null) {
                Planning planning = new Planning(draft, membership);
                planning.add(draft.topology().collection(Clients.COLLECTION), goal);
                planning.submit(id, "SIMULATED", null);
            }
        });
        if (scheduler.oneIn(6)) {
            cluster.controlPlane().awaitChange(Duration.ofMillis(200));
            ask((draft, _) -> Cancellation.cancel(draft, id));
        }
    }

    private Goal anyGoal(DocumentCollection collection) {
        if (remaps && scheduler.oneIn(3)) {
            return anyRemap();
        }
        if (scheduler.oneIn(6)) {
            return new Goal.Isolate(new Isolation(Register.TENANT, 2, 4, List.of()), null);
        }
        Shard shard = scheduler.anyOf(collection.owners());
        List<String> free = cluster.topology().nodes().keySet().stream()
                .filter(node -> !shard.copies().contains(node))
                .toList();
        if (!free.isEmpty() && scheduler.oneIn(3)) {
            return new Goal.Moves(
                    List.of(Move.core(shard.id(), scheduler.anyOf(shard.copies()), scheduler.anyOf(free))), null);
        }
        return new Goal.Shards(
                1 + (collection.owners().size() + scheduler.random().nextInt(MOST_SHARDS - 1)) % MOST_SHARDS,
                null,
                null);
    }

    /** A request that cannot be met now is refused, as it would be for a person. */
    private void ask(BiConsumer<Draft, Membership> decision) {
        try {
            Futures.await(cluster.controlPlane().decide(NAME, decision));
        } catch (CleaveException refusal) {
            assertThat(refusal.code()).as(refusal.reason()).isNotEqualTo(ErrorCode.INTERNAL);
        }
    }
}
