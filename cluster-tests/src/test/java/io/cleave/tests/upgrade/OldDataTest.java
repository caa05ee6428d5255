package io.cleave.tests.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.Levels;
import io.cleave.model.topology.RateLimit;
import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What each release has stored opens in this one. The script beside the archives made them. */
class OldDataTest {
    private static final Path RELEASES = Path.of("src", "test", "releases");

    static List<Path> archives() throws IOException {
        try (Stream<Path> files = Files.list(RELEASES)) {
            return files.filter(file -> file.toString().endsWith(".tar.xz"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("archives")
    void aClusterThatWasKilledWhileSettlingGivesTheSameAnswers(Path archive) throws IOException {
        try (LocalCluster cluster = LocalCluster.stopped(2)) {
            Commands.run("tar", "-C", cluster.dir().toString(), "-xJf", archive.toString());
            cluster.up();
            Api node = cluster.node(1);
            node.awaitGreen("*");
            assertSameAnswers(cluster);
            assertThat(Client.anonymous(node)
                            .as("shopper", Client.PASSWORD)
                            .call("GET /first-shelf/_count")
                            .ok()
                            .required("count")
                            .asInt())
                    .isEqualTo(12);

            node.limitRate(RateLimit.SETTLING, null);
            await().atMost(Layouts.PATIENCE)
                    .until(() -> !cluster.rebalance("action=CLUSTERSTATUS")
                            .ok()
                            .findValuesAsString("settling")
                            .contains("true"));
            assertThat(cluster.rebalance("action=FINALIZE_UPGRADE")
                            .ok()
                            .required("level")
                            .asInt())
                    .isEqualTo(Levels.OWN.highest());
            cluster.rebalance(
                            "action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=shop&isolate=r2&tenant_shards=2&num_shards=4")
                    .ok();
            assertSameAnswers(cluster);
            cluster.reshard("shop", 1);
            assertSameAnswers(cluster);

            node.post(
                            "/_snapshot/shelf/forty/_restore?wait_for_completion=true",
                            Map.of("rename_pattern", "shop", "rename_replacement", "restored"))
                    .ok();
            assertThat(node.count("restored")).isEqualTo(40);
            node.post("/events/_doc?refresh", Map.of("@timestamp", "2026-01-02"))
                    .ok();
            assertThat(node.get("/events/_count?q=stamped:true")
                            .ok()
                            .required("count")
                            .asInt())
                    .isEqualTo(2);
        }
    }

    private static void assertSameAnswers(Cluster cluster) throws IOException {
        List<String> recorded = Files.readAllLines(cluster.dir().resolve("answers.ndjson"));
        assertThat(recorded).isNotEmpty();
        for (String line : recorded) {
            JsonNode call = JsonMapper.shared().readTree(line);
            for (String node : cluster.nodeNames()) {
                JsonNode answer = cluster.api(node)
                        .send(
                                call.required("method").asString(),
                                call.required("path").asString(),
                                call.required("body").asString())
                        .ok();
                // The script writes 2.0 as 2.
                assertThat(answer.equals(
                                (one, other) -> one.isNumber() && other.isNumber()
                                        ? Double.compare(one.asDouble(), other.asDouble())
                                        : one.equals(other) ? 0 : 1,
                                call.required("answer")))
                        .as("%s%nis answered %s", line, answer)
                        .isTrue();
            }
        }
    }
}
