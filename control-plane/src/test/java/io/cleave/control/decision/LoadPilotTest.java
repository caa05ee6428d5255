package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.Policy;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LoadPilotTest {
    private static final Map<String, Object> FOLLOWING = Map.of(Policy.FOLLOWS_LOAD, "true");

    private final Workload workload = new Workload();
    private Simulation cluster;

    private void start(int nodes, int shards, Map<String, Object> settings) {
        cluster = new Simulation(nodes);
        cluster.load = workload;
        cluster.edit(new Edit.PutEntry(ClusterSettings.ENTRY, Map.of("cluster.autopilot.load.cool_down", "2m")));
        cluster.create("shop", shards, 1, settings);
    }

    private int shards() {
        return cluster.collection("shop").owners().size();
    }

    /** Each is found within a minute, and levelled; then nothing more happens to it. */
    private void followHotSpots(double background, double heat, int secondsToLevel) {
        int shards = shards();
        for (String tenant : List.of("acme", "globex", "initech")) {
            workload.sources.clear();
            workload.spread("shop", background, background);
            workload.tenant("shop", tenant, 0, heat);
            cluster.run(60);
            assertThat(cluster.reasons()).anyMatch(reason -> reason.contains("[" + tenant + "]"));
            cluster.run(secondsToLevel - 60);
            assertThat(workload.peak(cluster.topology())).isLessThan(1.3);

            // The last one's shards are joined again meanwhile.
            cluster.run(200);
            List<String> reasons = cluster.reasons();
            cluster.run(100);
            assertThat(cluster.reasons()).isEqualTo(reasons);
            assertThat(workload.peak(cluster.topology())).isLessThan(1.3);
        }
        workload.sources.clear();
        cluster.run(200);
        assertThat(shards()).isEqualTo(shards);
    }

    @Test
    void followsAHotSpotBetweenTenantsOnFiveNodes() {
        start(5, 10, FOLLOWING);
        followHotSpots(0.5, 2, 120);
    }

    @Test
    @Tag("long")
    void followsAHotSpotBetweenTenantsOn500Nodes() {
        start(500, 900, FOLLOWING);
        followHotSpots(125, 4, 180);
    }

    @Test
    void addsAReplicaForSearchesAndTakesItBack() {
        start(3, 3, FOLLOWING);
        workload.tenant("shop", "acme", 2, 0);
        cluster.run(60);
        assertThat(cluster.collection("shop").definition().replicas()).isEqualTo(2);
        assertThat(workload.peak(cluster.topology())).isLessThan(1.1);

        workload.sources.clear();
        cluster.run(200);
        assertThat(cluster.collection("shop").definition().replicas()).isEqualTo(1);
        assertThat(cluster.reasons()).hasSize(2);
        assertThat(shards()).isEqualTo(3);
    }

    @Test
    void splitsOnlyOnceForOneHotDocumentAndSaysWhy() {
        start(3, 3, FOLLOWING);
        long point = HashRange.point(7, "hot");
        workload.sources.add(new Workload.Source("shop", new HashRange(point, point), null, 0, 1));
        cluster.run(300);

        assertThat(cluster.reasons()).hasSize(1);
        assertThat(cluster.autopilotNotes()).singleElement().asString().contains("one document");
    }

    @Test
    void keepsAJoinFieldsRoutingValuesWhole() {
        start(3, 3, FOLLOWING);
        Definition old = cluster.collection("shop").definition();
        cluster.edit(new Edit.Redefine(
                "shop", old.withMapping(Map.of("properties", Map.of("kin", Map.of("type", "join"))))));
        workload.tenant("shop", "acme", 0, 1);
        cluster.run(120);

        assertThat(shards()).isEqualTo(3);
        assertThat(cluster.autopilotNotes()).singleElement().asString().contains("[acme]", "join field");
    }

    @Test
    void ignoresABurstALightLoadAndACollectionThatHasNotAsked() {
        start(3, 3, FOLLOWING);
        cluster.create("other", 3, 1, Map.of());
        workload.tenant("shop", "acme", 0, 5);
        cluster.run(6);
        workload.sources.clear();
        workload.tenant("shop", "acme", 0, 0.1);
        cluster.run(60);
        workload.tenant("other", "acme", 0, 5);
        cluster.run(60);

        assertThat(shards()).isEqualTo(3);
        assertThat(cluster.collection("other").nextShardId()).isEqualTo(3);
    }

    @Test
    void leavesAnOperatorsReshardAlone() {
        start(3, 3, FOLLOWING);
        workload.tenant("shop", "acme", 0, 1);
        cluster.run(60);
        workload.sources.clear();
        cluster.submit("mine", "shop", new Goal.Shards(9, null, null));
        cluster.run(300);

        assertThat(shards()).isEqualTo(9);
    }

    @Test
    void cutsAndPlacesByLoadWhenAskedAndThenHasNothingToDo() {
        start(4, 4, Map.of());
        workload.spread("shop", 0, 0.3);
        workload.tenant("shop", "acme", 0, 0.7);
        cluster.run(30);
        cluster.submit("cut", "shop", new Goal.ShardsByLoad(8));
        cluster.run(30);
        cluster.submit("level", planning -> planning.level(List.of(cluster.collection("shop")), 100));
        cluster.run(30);
        assertThat(workload.peak(cluster.topology())).isLessThan(1.2);

        Topology level = cluster.topology();
        cluster.submit("again", "shop", new Goal.ShardsByLoad(null));
        cluster.submit("level again", planning -> planning.level(List.of(cluster.collection("shop")), 100));
        cluster.run(5);
        assertThat(cluster.topology().collections()).isEqualTo(level.collections());
    }

    @Test
    void splitsAgainAfterASplitHasFailed() {
        start(3, 3, FOLLOWING);
        workload.tenant("shop", "acme", 0, 1);
        cluster.stall(true);
        cluster.run(60);
        String split = cluster.state
                .operations()
                .newestFirst()
                .findFirst()
                .orElseThrow()
                .id();
        cluster.collection("shop")
                .shards()
                .filter(shard -> shard.state() == Shard.State.BUILDING)
                .findFirst()
                .ifPresent(target -> cluster.silent.add(target.primary()));
        cluster.run(40);
        assertThat(cluster.progress(split)).isInstanceOf(Progress.Failed.class);

        cluster.silent.clear();
        cluster.stall(false);
        cluster.run(200);
        assertThat(shards()).isGreaterThan(3);
    }
}
