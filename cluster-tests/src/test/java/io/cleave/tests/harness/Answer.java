package io.cleave.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a process answered to a request. */
public record Answer(String request, int status, String text) {
    public JsonNode json() {
        return JsonMapper.shared().readTree(text);
    }

    /** The body, after asserting success. */
    public JsonNode ok() {
        assertThat(status).as("%s answered %s", request, text).isBetween(200, 299);
        return json();
    }

    /** The error's reason, after asserting its status and type. */
    public String refused(int expectedStatus, String type) {
        assertThat(status).as("%s answered %s", request, text).isEqualTo(expectedStatus);
        assertThat(json().at("/error/type").asString()).as(text).isEqualTo(type);
        return json().at("/error/reason").asString();
    }
}
