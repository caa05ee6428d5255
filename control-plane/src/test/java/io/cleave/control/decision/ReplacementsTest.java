package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.placement.ServingCopy;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.MappingLimit;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.SnapshotHold;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Each simulated core holds ten documents, so a collection's size is its number of shards. */
class ReplacementsTest {
    private static final String FILTER = "index.routing.allocation.include._name";

    private final Simulation cluster = new Simulation(4);

    @BeforeEach
    void createSource() {
        cluster.create("intake", 4, 0, Map.of("index.analysis.analyzer.new.type", "simple", Ageing.POLICY, "intake"));
    }

    private Progress replace(String id, int shards, Long minDocs, String... nodes) {
        cluster.submit(
                id,
                "intake",
                new Goal.Copy(
                        new ServingCopy(id, "served", shards, null, List.of(nodes)),
                        true,
                        null,
                        minDocs,
                        Duration.ofSeconds(10)));
        cluster.run(2);
        return cluster.progress(id);
    }

    private Map<String, Object> settings(String name) {
        return cluster.collection(name).definition().settings();
    }

    private void rollBack(String id) {
        cluster.step(draft -> Replacements.rollBack(draft, cluster.collection("served"), id, null));
    }

    private SnapshotHold hold(String collectionId) {
        SnapshotHold hold = new SnapshotHold("id", "repository", "nightly", "n0", List.of(collectionId));
        cluster.edit(new Edit.PutEntry(hold.key(), hold.toEntry()));
        return hold;
    }

    @Test
    void halfOfTheDocumentsOrMinDocsIsEnough() {
        cluster.create("served", 4, 0, Map.of());

        assertThat(replace("few", 1, null)).asString().contains("10 documents, less than half of the 40");
        assertThat(replace("strict", 4, 41L)).asString().contains("[min_docs] is 41");
        assertThat(cluster.topology().collections()).containsOnlyKeys("intake", "served");
        assertThat(replace("half", 2, null)).isInstanceOf(Progress.Completed.class);
        assertThat(replace("more", 5, null)).isInstanceOf(Progress.Completed.class);
        assertThat(replace("allowed", 1, 10L)).isInstanceOf(Progress.Completed.class);
    }

    @Test
    void settingsStayWithTheNameAndTheSchemaWithTheDocuments() {
        cluster.create(
                "served",
                1,
                0,
                Map.of(
                        "index.analysis.analyzer.old.type",
                        "simple",
                        FILTER,
                        "n2,n3",
                        Ageing.POLICY,
                        "own",
                        Ageing.ORIGINATION_DATE,
                        "1"));
        assertThatThrownBy(() -> replace("barred", 1, null, "n1")).hasMessageContaining("[dest_nodes] has n1");

        replace("new", 1, null, "n3");
        assertThat(settings("served"))
                .containsOnlyKeys("index.analysis.analyzer.new.type", FILTER, Ageing.POLICY, Ageing.CREATION_DATE)
                .containsEntry(FILTER, "n2,n3")
                .containsEntry(Ageing.POLICY, "own");
        assertThat(settings("served-previous")).doesNotContainKey(Ageing.POLICY);

        rollBack("back");
        assertThat(cluster.topology().collectionIds())
                .containsEntry("served", "served")
                .containsEntry("served-previous", "new");
        assertThat(settings("served"))
                .containsOnlyKeys("index.analysis.analyzer.old.type", FILTER, Ageing.POLICY, Ageing.CREATION_DATE);
        rollBack("forth");
        assertThat(cluster.collection("served").id()).isEqualTo("new");
    }

    @Test
    void aMappingLimitStaysUnlessTheNewMappingMayExceedIt() {
        cluster.create(
                "served", 1, 0, Map.of(MappingLimit.TOTAL_FIELDS.setting(), "5000", MappingLimit.DEPTH.setting(), "2"));

        replace("new", 1, null);

        assertThat(settings("served"))
                .containsEntry(MappingLimit.TOTAL_FIELDS.setting(), "5000")
                .doesNotContainKey(MappingLimit.DEPTH.setting());
    }

    @Test
    void theReplacedCollectionGoesWhenItsTimeIsUpAndNoSnapshotReadsIt() {
        cluster.create("served", 1, 0, Map.of());
        replace("new", 1, null);
        cluster.run(6);
        assertThat(cluster.collection("served-previous")).isNotNull();

        SnapshotHold hold = hold("served");
        cluster.run(6);
        assertThat(cluster.collection("served-previous")).isNotNull();
        cluster.edit(new Edit.RemoveEntry(hold.key()));

        assertThat(cluster.topology().collectionIds()).containsOnlyKeys("intake", "served");
        assertThatThrownBy(() -> rollBack("late")).hasMessageContaining("there is no [served-previous]");
    }

    @Test
    void aReplacedCollectionThatHasBeenGivenAnAliasIsNeverDeleted() {
        cluster.create("served", 1, 0, Map.of());
        replace("new", 1, null);
        cluster.edit(new Edit.Redefine(
                "served",
                cluster.collection("served-previous").definition().withAliases(Map.of("shop", AliasOptions.PLAIN))));

        cluster.run(12);

        assertThatThrownBy(() -> replace("next", 1, null)).hasMessageContaining("serves the aliases [shop]");
    }

    @Test
    void theHoldOfADeadNodeKeepsNothing() {
        hold("intake");
        assertThatThrownBy(() -> cluster.edit(new Edit.DeleteCollection("intake")))
                .hasMessageContaining("[repository:nightly]");

        cluster.silent.add("n0");
        cluster.run(10);
        cluster.edit(new Edit.DeleteCollection("intake"));

        assertThat(cluster.topology().collections()).isEmpty();
    }

    @Test
    void aStoredCopyThatNamesNoLimitsGetsTheDefaults() {
        Goal stored = JsonMapper.shared().readValue("""
        {"goal": "Copy", "replace": true, "placement": null,
         "copy": {"id": "a", "name": "served", "shards": 1, "replicas": null, "nodes": []}}""", Goal.class);

        assertThat(stored).isEqualTo(new Goal.Copy(new ServingCopy("a", "served", 1, null, List.of()), true, null));
    }
}
