package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.State;
import io.cleave.control.placement.ServingCopy;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.DocumentCollection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServingCopyTest {
    private final Simulation cluster = new Simulation(4);

    @BeforeEach
    void createSource() {
        cluster.create("intake", 6, 0, Map.of("index.routing.allocation.include._name", "n0,n1"));
    }

    /** The operation and the copy share the id. */
    private void copy(String id, boolean replace) {
        cluster.submit(
                id, "intake", new Goal.Copy(new ServingCopy(id, "served", 2, 1, List.of("n2", "n3")), replace, null));
    }

    @Test
    void takesItsNameOnlyOnceItIsWholeAndLeavesTheSourceAlone() {
        DocumentCollection source = cluster.collection("intake");
        cluster.stall(true);
        copy("first", false);
        cluster.run(2);
        assertThat(cluster.collection("served")).isNull();

        cluster.stall(false);
        cluster.restartControlPlane();
        cluster.run(2);

        assertThat(cluster.collection("served").shards())
                .hasSize(2)
                .allMatch(shard -> shard.inSync().equals(Set.of("n2", "n3")));
        assertThat(cluster.collection("intake")).isEqualTo(source);
    }

    @Test
    void replacesOnlyWhenToldToAndKeepsOneGeneration() {
        Map<String, AliasOptions> aliases = Map.of("shop", AliasOptions.PLAIN);
        cluster.edit(new Edit.CreateCollection("old", "served", 1, new Definition(1, 0, Map.of(), Map.of(), aliases)));
        assertThatThrownBy(() -> copy("refused", false)).hasMessageContaining("replace=true");
        cluster.history.clear();

        for (String id : List.of("first", "second")) {
            copy(id, true);
            cluster.run(2);
        }

        assertThat(cluster.topology().collectionIds())
                .isEqualTo(Map.of("intake", "intake", "served", "second", "served-previous", "first"));
        assertThat(cluster.topology().deletedCollectionIds()).containsExactly("old");
        assertThat(cluster.history)
                .allSatisfy(topology -> assertThat(topology.published())
                        .filteredOn(
                                collection -> collection.definition().aliases().equals(aliases))
                        .containsExactly(topology.named("served")));
    }

    @Test
    void neverDeletesACollectionThatOnlyHasThePreviousName() {
        cluster.create("served", 1, 0, Map.of());
        cluster.create("served-previous", 1, 0, Map.of());

        assertThatThrownBy(() -> copy("refused", true)).hasMessageContaining("no merge left it there");
    }

    @Test
    void leavesNothingWhenItIsCancelledOrLosesItsNameOrItsSource() {
        cluster.stall(true);
        copy("cancelled", false);
        cluster.step(draft -> Cancellation.cancel(draft, "cancelled"));
        copy("beaten", false);
        cluster.create("served", 1, 0, Map.of());
        cluster.stall(false);
        cluster.run(2);
        copy("orphaned", true);
        cluster.edit(new Edit.DeleteCollection("intake"));

        assertThat(cluster.topology().collections()).containsOnlyKeys("served");
        assertThat(Stream.of("cancelled", "beaten", "orphaned").map(cluster.state.operations()::state))
                .containsExactly(State.CANCELLED, State.FAILED, State.FAILED);
    }
}
