package io.cleave.node.coordination.crosscluster;

import io.cleave.engine.search.run.ClusterFindings;
import io.cleave.engine.support.json.Errors;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** Writes {@code _clusters}: what each cluster did for an answer, or why it was skipped. */
record ClusterReport(List<ClusterResult<ClusterFindings>> outcomes) {
    void write(JsonGenerator json) {
        json.writeObjectPropertyStart("_clusters").writeNumberProperty("total", outcomes.size());
        for (String status : List.of("successful", "skipped", "running", "partial", "failed")) {
            json.writeNumberProperty(
                    status,
                    outcomes.stream()
                            .filter(outcome -> status(outcome).equals(status))
                            .count());
        }
        json.writeObjectPropertyStart("details");
        outcomes.forEach(outcome -> describe(json, outcome));
        json.writeEndObject().writeEndObject();
    }

    private static String status(ClusterResult<ClusterFindings> outcome) {
        ClusterFindings found = outcome.answer();
        return found == null
                ? "skipped"
                : found.tally().timedOut() || !found.failures().isEmpty() ? "partial" : "successful";
    }

    private static void describe(JsonGenerator json, ClusterResult<ClusterFindings> outcome) {
        ClusterScope share = outcome.share();
        ClusterFindings found = outcome.answer();
        json.writeObjectPropertyStart(share.isLocal() ? "(local)" : share.cluster())
                .writeStringProperty("status", status(outcome))
                .writeStringProperty("indices", share.expression())
                .writeNumberProperty("took", outcome.tookMillis())
                .writeBooleanProperty(
                        "timed_out", found != null && found.tally().timedOut());
        if (found != null) {
            found.tally().write(json, found.failures());
        }
        if (outcome.failure() != null) {
            json.writeArrayPropertyStart("failures")
                    .writeStartObject()
                    .writeNumberProperty("shard", -1)
                    .writeStringProperty("index", share.cluster() + ":" + share.expression());
            Errors.writeCause(json.writeName("reason"), outcome.failure());
            json.writeEndObject().writeEndArray();
        }
        json.writeEndObject();
    }
}
