package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.LocalCluster;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OverloadTest {
    private final LocalCluster cluster = LocalCluster.shared();

    /** Together the bulks are larger than a node's heap, and all go to one primary. */
    @Test
    @Tag("long")
    void aFloodIsAnswered429AndWhatWasTakenIsThere() {
        cluster.node(1).create("overloaded", 1, 1, Map.of());
        cluster.node(1).addNoise("overloaded", 1);
        String bulk = ("{\"index\":{}}\n{\"noise\":\"" + "x".repeat(1 << 20) + "\"}\n").repeat(12);

        List<CompletableFuture<Answer>> sent = IntStream.range(0, 48)
                .mapToObj(number -> cluster.node(1 + number % 3).sendAsync("POST", "/overloaded/_bulk", bulk))
                .toList();

        List<Integer> statuses = sent.stream()
                .map(CompletableFuture::join)
                .flatMap(answer -> answer.json().findValues("status").stream())
                .map(JsonNode::asInt)
                .toList();
        assertThat(statuses).containsOnly(201, 429);
        assertThat(cluster.node(1).count("overloaded")).isEqualTo(1 + Collections.frequency(statuses, 201));
        assertThat(cluster.nodeNames()).allMatch(cluster::isRunning);
        cluster.node(1).delete("/overloaded").ok();
    }
}
