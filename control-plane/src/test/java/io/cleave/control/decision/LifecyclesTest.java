package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.operation.Operation;
import io.cleave.model.control.Edit;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.Chore;
import io.cleave.model.lifecycle.LifecycleState;
import io.cleave.model.lifecycle.Policy;
import io.cleave.model.topology.DocumentCollection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class LifecyclesTest {
    private static final String AGEING = """
            {"warm": {"min_age": "10s", "actions": {"shrink": {"number_of_shards": 2}, "readonly": {}}},
             "cold": {"min_age": "30s", "actions": {"forcemerge": {"max_num_segments": 1},
                      "allocate": {"require": {"_name": "n2"}, "number_of_replicas": 0}}},
             "delete": {"min_age": "60s", "actions": {"delete": {}}}}""";
    private static final String MERGING = "{\"warm\": {\"actions\": {\"forcemerge\": {\"max_num_segments\": 1}}}}";

    private final Simulation cluster = new Simulation(3);

    private void manage(String phases, String... collections) {
        Object parsed = JsonMapper.shared().readValue(phases, Object.class);
        cluster.edit(new Edit.PutEntry(Policy.ENTRY_PREFIX + "p", Map.of("policy", Map.of("phases", parsed))));
        Stream.of(collections).forEach(name -> cluster.create(name, 6, 1, Map.of(Ageing.POLICY, "p")));
    }

    private void finishChores(String failure) {
        Chore.open(cluster.topology()).forEach(chore -> cluster.edit(chore.outcome(failure)));
    }

    private LifecycleState state(String name) {
        return LifecycleState.of(cluster.topology(), name);
    }

    private List<String> operations() {
        return cluster.state
                .operations()
                .newestFirst()
                .map(Operation::kind)
                .toList()
                .reversed();
    }

    @Property(seed = "1", tries = 15)
    void eachStepRunsOnceAndInItsPhaseWheneverTheControlPlaneRestarts(
            @ForAll @Size(max = 6) Set<@IntRange(max = 70) Integer> restarts) {
        LifecyclesTest fresh = new LifecyclesTest();
        fresh.manage(AGEING, "logs");
        for (int second = 0; second < 70; second++) {
            if (restarts.contains(second)) {
                fresh.cluster.restartControlPlane();
            }
            fresh.finishChores("");
            fresh.cluster.run(1);
            DocumentCollection logs = fresh.cluster.collection("logs");
            switch (second) {
                case 5 -> assertThat(logs.owners()).hasSize(6);
                case 25 ->
                    assertThat(logs.owners())
                            .hasSize(2)
                            .allMatch(shard -> shard.copies().size() == 2);
                case 50 ->
                    assertThat(logs.owners()).allMatch(shard -> shard.copies().equals(Set.of("n2")));
                default -> {}
            }
        }
        assertThat(fresh.cluster.collection("logs")).isNull();
        assertThat(fresh.operations())
                .containsSubsequence("AUTO_SHARD", "FORCE_MERGE", "DELETE")
                .doesNotHaveDuplicates();
        assertThat(fresh.cluster.topology().entries().keySet()).noneMatch(key -> key.endsWith("/logs"));
    }

    @Test
    void aWaitingCollectionMakesNoNewTopology() {
        manage("{\"delete\": {\"min_age\": \"1d\", \"actions\": {\"delete\": {}}}}", "logs");
        long version = cluster.topology().version();
        cluster.run(60);
        assertThat(cluster.topology().version()).isEqualTo(version);
    }

    @Test
    void aReadOnlyCollectionIsNotDeleted() {
        manage("{\"delete\": {\"actions\": {\"delete\": {}}}}", "plain");
        cluster.create("held", 1, 0, Map.of(Ageing.POLICY, "p", "index.blocks.read_only", "true"));
        assertThat(cluster.topology().collectionIds()).containsOnlyKeys("held");
        assertThat(state("held").detail()).contains("read_only");
    }

    @Test
    void aFailedStepIsTriedAgainAfterAPauseAndACancelledOneIsNot() {
        manage(MERGING, "logs");
        finishChores("the disk is full");
        cluster.run(20);
        assertThat(state("logs").detail()).isEqualTo("the disk is full");
        cluster.run(15);
        assertThat(state("logs").retries()).isEqualTo(1);

        String running = state("logs").detail();
        cluster.step(draft -> Cancellation.cancel(draft, running));
        cluster.run(100);
        assertThat(state("logs").status()).isEqualTo(LifecycleState.Status.CANCELLED);
        assertThat(operations()).hasSize(2);
        assertThat(Chore.open(cluster.topology())).isEmpty();
    }

    @Test
    void aTierWithoutNodesFailsTheStepAndHoldsBackTheDeletion() {
        manage(AGEING.replace("n2", "nobody"), "logs");
        cluster.run(100);
        assertThat(state("logs").detail()).contains("no node can take");
        assertThat(cluster.collection("logs")).isNotNull();
    }

    @Test
    void onlyAFewCollectionsAreWorkedOnAtOnceAndNoneWhileStopped() {
        manage(MERGING, "a", "b", "c", "d", "e", "f");
        assertThat(Chore.open(cluster.topology())).hasSize(Lifecycles.HEAVY_STEPS_AT_ONCE);
        cluster.edit(new Edit.PutEntry(Policy.STOPPED_ENTRY, Map.of("stopped", true)));
        finishChores("");
        cluster.run(5);
        assertThat(Chore.open(cluster.topology())).isEmpty();
        cluster.edit(new Edit.RemoveEntry(Policy.STOPPED_ENTRY));
        cluster.run(1);
        assertThat(Chore.open(cluster.topology())).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"frozen": {}} | does not support [frozen]
            {"hot": {"actions": {"delete": {}}}} | does not support the actions [delete]
            {"hot": {"actions": {"rollover": {"min_docs": 1}}}} | at least one max_*
            {"hot": {"actions": {"shrink": {"number_of_shards": 1}}}} | needs [rollover]
            {"warm": {"min_age": "2d"}, "cold": {"min_age": "1d"}} | below that of an earlier phase
            {"cold": {"actions": {"allocate": {}}}} | needs [require]
            {"cold": {"actions": {"forcemerge": {"max_num_segments": 0}}}} | whole number from 1
            """)
    void aFaultyPolicyIsRefusedByName(String phases, String reason) {
        Object parsed = JsonMapper.shared().readValue(phases, Object.class);
        assertThatThrownBy(() -> Policy.parse(Map.of("phases", parsed))).hasMessageContaining(reason);
    }
}
