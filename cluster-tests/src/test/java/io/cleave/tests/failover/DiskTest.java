package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnIsolatedCluster;
import io.cleave.tests.harness.StepGate;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Real file systems fill up and fail. */
class DiskTest extends OnIsolatedCluster {
    private static final Map<String, Object> EMPTY = Map.of();

    @ParameterizedTest
    @CsvSource({"0, true", "1, true", "1, false"})
    void aFullDiskRefusesWritesServesReadsAndRecovers(int replicas, boolean onPrimary) {
        Api node = cluster.node(1);
        node.create(NAME, 1, replicas, Map.of());
        node.addNoise(NAME, 100);
        node.put("/books/_doc/unrefreshed", EMPTY).ok();
        String full = Layouts.holder(cluster, NAME, onPrimary);

        cluster.disk(full).fillLeaving(0);

        Answer refusal = await().atMost(Layouts.PATIENCE)
                .until(() -> node.put("/books/_doc/unrefreshed", EMPTY), answer -> answer.status() != 200);
        assertThat(refusal.refused(429, "disk_full_exception")).contains("the disk of " + full);
        for (String each : cluster.nodeNames()) {
            assertThat(cluster.api(each).count(NAME)).isEqualTo(101);
            cluster.api(each).get("/books/_doc/unrefreshed").ok();
        }
        cluster.disk(full).free();
        await().atMost(Layouts.PATIENCE)
                .until(() -> node.put("/books/_doc/after", EMPTY).status() == 201);
        Layouts.assertWhole(cluster, NAME, 1, replicas);
    }

    @Test
    @Tag("long")
    void aSplitSucceedsOnDisksThatAreSixtyPercentFull() {
        Api node = cluster.node(1);
        node.create(NAME, 3, 1, Map.of());
        // Each node holds two thirds of the documents, which take a kilobyte each.
        long diskKilobytes = cluster.dir().resolve("node-1").toFile().getTotalSpace() >> 10;
        int batch = (int) (0.6 * diskKilobytes * 1.5 / 10);
        for (int count = 0; count < 10; count++) {
            awaitFullness(0, 0.75);
            node.addNoise(NAME, batch);
        }
        await().atMost(Layouts.PATIENCE).until(() -> values("log_bytes").allMatch(bytes -> bytes.asLong() == 0));
        awaitFullness(0.6, 0.68);

        cluster.reshard(NAME, 6);

        await().atMost(Layouts.PATIENCE).until(() -> values("settling").noneMatch(JsonNode::asBoolean));
        Layouts.assertWhole(cluster, NAME, 6, 1);
        assertThat(node.count(NAME)).isEqualTo(10L * batch);
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.nodeNames().stream()
                                .mapToDouble(each -> cluster.disk(each).fullness())
                                .average()
                                .orElseThrow()
                        < 0.7);
    }

    private static void awaitFullness(double least, double most) {
        await().atMost(Layouts.PATIENCE)
                .untilAsserted(() -> assertThat(cluster.nodeNames())
                        .allSatisfy(node ->
                                assertThat(cluster.disk(node).fullness()).isBetween(least, most)));
    }

    private static Stream<JsonNode> values(String field) {
        return Layouts.shards(cluster, NAME).stream().flatMap(shard -> shard.findValues(field).stream());
    }

    @Test
    void aReshardWithoutEnoughDiskIsRefusedOrFailsCleanly() throws SQLException {
        Api node = cluster.node(1);
        node.create(NAME, 1, 0, Map.of());
        node.addNoise(NAME, 5000);
        String source = primary();
        List<String> others = cluster.nodeNames().stream()
                .filter(other -> !other.equals(source))
                .toList();
        String reshard = "action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=books&num_shards=3";

        cluster.nodeNames().forEach(each -> cluster.disk(each).fillLeaving(0.06));
        await().atMost(Layouts.PATIENCE)
                .until(() -> cluster.rebalance(reshard + "&dry_run=true").status() == 400);
        assertThat(cluster.rebalance(reshard).text()).contains("disk");
        cluster.nodeNames().forEach(each -> cluster.disk(each).free());
        await().atMost(Layouts.PATIENCE)
                .until(
                        () -> cluster.rebalance(reshard + "&dry_run=true").text(),
                        plan -> others.stream().allMatch(plan::contains) && !plan.contains("error"));

        try (StepGate gate = new StepGate(cluster.database(), StepGate.Before.BUILDING)) {
            var answer = cluster.admin().sendAsync("POST", "/admin/collections?" + reshard, null);
            gate.awaitHeld();
            others.forEach(each -> cluster.disk(each).fillLeaving(0.06));
            gate.open();
            assertThat(answer.join().json().at("/error/msg").asString()).contains("is full");
        }

        Layouts.assertWhole(cluster, NAME, 1, 0);
        node.put("/books/_doc/after", EMPTY).ok();
        assertThat(node.count(NAME)).isEqualTo(5001);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("long")
    void aDiskThatFailsTakesOutOnlyItsCopy(boolean onPrimary) {
        Api node = cluster.node(1);
        node.create(NAME, 1, 1, Map.of());
        node.put("/books/_doc/before", EMPTY).ok();
        String failing = Layouts.holder(cluster, NAME, onPrimary);
        Api other = cluster.nodeOtherThan(failing);

        cluster.disk(failing).fail();

        other.put("/books/_doc/during", EMPTY).ok();
        assertThat(primary()).isNotEqualTo(failing);
        cluster.losePower(failing);
        cluster.up();
        Layouts.assertWhole(cluster, NAME, 1, 1);
        assertThat(cluster.api(failing).count(NAME)).isEqualTo(2);
    }
}
