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
        node.post("/logs-fluent-default/_rollover", null).ok();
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
                        "/_bulk?require_data_stream=true",
                        "{'create':{'_index':'metrics-cpu.otel-default','dynamic_templates':{'metrics.load':'gauge_double'}}}",
                        "{'@timestamp':1767225600000,'metrics':{'load':1}}",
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
        node.delete("/_data_stream/metrics-cpu.otel-default").ok();
    }
}
