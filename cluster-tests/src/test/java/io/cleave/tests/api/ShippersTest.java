package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The requests that agents send to a cluster in which nobody has prepared anything. */
class ShippersTest {
    private final Api node = LocalCluster.shared().node(1);

    private Answer bulk(String path, String... lines) {
        return node.post(path, (String.join("\n", lines) + "\n").replace('\'', '"'));
    }

    @Test
    void aFirstLineMakesADataStream() {
        assertThat(bulk(
                                "/logs-fluent-default/_bulk",
                                "{'create':{}}",
                                "{'@timestamp':'2026-01-01','source':{'ip':'10.0.0.1'}}")
                        .text())
                .contains("\"errors\":false,\"items\":[");
        assertThat(node.get("/_resolve/index/logs-fluent-*").ok().required("data_streams"))
                .hasSize(1);
        assertThat(node.get("/logs-fluent-default/_mapping")
                        .ok()
                        .findValue("ip")
                        .required("type")
                        .asString())
                .isEqualTo("ip");
        node.put("/logs-fluent-default/_alias/fluent-plain", null).ok();
        node.put("/logs-fluent-default/_mapping", Map.of("properties", Map.of("parts", Map.of("type", "nested"))))
                .ok();
        node.put(
                        "/logs-fluent-default/_alias/fluent-parts",
                        Map.of(
                                "filter",
                                Map.of("nested", Map.of("path", "parts", "query", Map.of("match_all", Map.of())))))
                .ok();
        node.post("/logs-fluent-default/_rollover", null).ok();
        node.post("/fluent-plain/_doc?refresh", Map.of("@timestamp", "2026-01-02"))
                .ok();
        assertThat(node.post("/fluent-plain/_doc", Map.of("message", "no time")).text())
                .contains("@timestamp");
        JsonNode stats = node.get("/_data_stream/logs-fluent-default/_stats").ok();
        assertThat(stats.requiredAt("/data_streams/0/backing_indices").asInt()).isEqualTo(2);
        node.put("/logs-fluent-default/_alias/fluent", Map.of("is_write_index", true))
                .ok();
        node.post("/logs-fluent-default/_rollover", null).ok();
        long before = node.count("fluent");
        assertThat(node.post("/fluent/_doc?refresh", Map.of("@timestamp", "2026-01-02"))
                        .ok()
                        .required("_index")
                        .asString())
                .endsWith("000003");
        assertThat(node.count("fluent")).isGreaterThan(before);
        node.delete("/_data_stream/logs-fluent-default").ok();
    }

    @Test
    void aWriteThatNoStreamWouldTakeMakesACollection() {
        node.put("/logs-plain-default/_doc/1", Map.of("text", "no time")).ok();
        assertThat(node.get("/_resolve/index/logs-plain-*").ok().required("data_streams"))
                .isEmpty();
        node.delete("/logs-plain-default").ok();
    }

    @Test
    void theOpenTelemetryCollectorNamesTemplatesAndInsistsOnAStream() {
        JsonNode items = bulk(
                        "/_bulk?require_data_stream=true&include_source_on_error=false",
                        "{'create':{'_index':'metrics-cpu.otel-default','dynamic_templates':{'metrics.load':'gauge_double'}}}",
                        "{'@timestamp':1767225600000,'metrics':{'load':1},'attributes':{'code':'a','code.line':7}}",
                        "{'create':{'_index':'not-a-stream'}}",
                        "{'@timestamp':1767225600000}")
                .ok()
                .required("items");

        assertThat(items.valueStream()
                        .map(item -> item.requiredAt("/create/status").asInt()))
                .containsExactly(201, 404);
        assertThat(node.get("/metrics-cpu.otel-default/_mapping")
                        .ok()
                        .findValue("load")
                        .required("type")
                        .asString())
                .isEqualTo("double");
        node.post("/metrics-cpu.otel-default/_refresh", null).ok();
        assertThat(node.get("/metrics-cpu.otel-default/_count?q=attributes.code.line:7")
                        .ok()
                        .required("count")
                        .asInt())
                .isOne();
        node.delete("/_data_stream/metrics-cpu.otel-default").ok();
    }
}
