package io.cleave.tests.observing;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** What a monitor and the logs show of a cluster at work. */
class MetersTest {
    private static final LocalCluster CLUSTER = LocalCluster.shared();

    private static double sum(String meter) {
        return IntStream.rangeClosed(1, CLUSTER.nodeCount())
                .mapToObj(node -> CLUSTER.node(node).get("/actuator/prometheus").text())
                .flatMap(String::lines)
                .filter(line -> line.startsWith(meter + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(meter.length())))
                .sum();
    }

    @Test
    void writesMergesAndSearchesAreCountedAndEveryAlertNamesAMeter() throws IOException {
        Api api = CLUSTER.node(1);
        api.create("metered", 1, 1, Map.of());
        double written = sum("cleave_write_documents_total");
        double merged = sum("cleave_merges_bytes_total");
        double searched = sum("cleave_search_seconds_bucket{le=\"30.0\"}");

        for (int id = 0; id < 3; id++) {
            api.put("/metered/_doc/%d?refresh=true".formatted(id), Map.of()).ok();
        }
        api.post("/metered/_forcemerge?max_num_segments=1", null).ok();
        api.get("/metered/_search").ok();

        assertThat(sum("cleave_write_documents_total")).isGreaterThanOrEqualTo(written + 3);
        assertThat(sum("cleave_search_seconds_bucket{le=\"30.0\"}")).isGreaterThan(searched);
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> sum("cleave_merges_bytes_total") > merged);
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> sum("cleave_replication_lag_bytes") + sum("cleave_replication_lag_seconds") == 0);
        api.put("/_snapshot/metered", json("{type: 'fs', settings: {location: 'metered'}}"))
                .ok();
        api.put("/_slm/policy/metered", json("{name: 'a', schedule: '365d', repository: 'metered'}"))
                .ok();
        List<String> named = Pattern.compile("\\b(cleave|jvm|process)_\\w+")
                .matcher(Files.readString(Path.of("..", "docs", "guides", "alerts.yml")))
                .results()
                .map(name -> "\n" + name.group())
                .toList();
        assertThat(api.get("/actuator/prometheus").text()
                        + CLUSTER.admin().get("/actuator/prometheus").text())
                .contains(named);
    }

    @Test
    void aSearchPastItsCollectionsThresholdIsLoggedOnOneLine() throws IOException {
        Api api = CLUSTER.node(1);
        api.put("/logged", "{\"settings\":{\"search.slowlog.threshold.query.warn\":\"0ms\"}}")
                .ok();
        api.put("/unlogged", "{\"settings\":{\"search.slowlog.threshold.query.warn\":\"-1\"}}")
                .ok();

        api.post("/unlogged/_search", "{\"query\":{\"term\":{\"a\":\"haystack\"}}}")
                .ok();
        api.post("/logged/_search", "{\"query\":\n{\"term\":{\"a\":\"haystack\"}}}")
                .ok();

        assertThat(Files.readAllLines(CLUSTER.dir().resolve("node-1").resolve("cleave.log")))
                .filteredOn(line -> line.contains("haystack"))
                .singleElement()
                .asString()
                .contains("cleave.slowlog", "\"collection\":\"logged\"", "\"user\":\"admin\"");
    }
}
