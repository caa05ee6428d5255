package io.cleave.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Short forms of the calls that the tests of one repository make. Bodies are JSON with single quotes. */
record Backups(Cluster cluster, String repository) {
    Backups {
        cluster.node(1)
                .put("/_snapshot/" + repository, Map.of("type", "fs", "settings", Map.of("location", repository)))
                .ok();
    }

    static String json(String text) {
        return text.replace('\'', '"');
    }

    private Api node() {
        return cluster.node(1);
    }

    String path(String snapshot) {
        return "/_snapshot/%s/%s".formatted(repository, snapshot);
    }

    Answer take(String snapshot, String indices) {
        return node().put(path(snapshot) + "?wait_for_completion=true", Map.of("indices", indices));
    }

    Answer restore(String snapshot, String body) {
        return node().post(path(snapshot) + "/_restore?wait_for_completion=true", json(body));
    }

    JsonNode shown(String snapshot) {
        return cluster.node(2).get(path(snapshot)).ok().at("/snapshots/0");
    }

    void awaitState(String snapshot, String state) {
        await().atMost(Layouts.PATIENCE)
                .until(() -> !shown(snapshot).required("state").asString().equals("IN_PROGRESS"));
        assertThat(shown(snapshot).required("state").asString())
                .as("%s", shown(snapshot))
                .isEqualTo(state);
    }

    /** Enough for a transfer at the lowest rate to take half a minute. */
    void fill(String collection) {
        node().addNoise(collection, 1200);
        node().addNoise(collection, 1200);
    }

    /** Waits for its files to go, since a restore would link them and read nothing. */
    void deleteWithFiles(String collection) {
        List<Path> cores = Layouts.coreFolders(cluster, collection);
        node().delete("/" + collection).ok();
        await().atMost(Layouts.PATIENCE).until(() -> cores.stream().noneMatch(Files::exists));
    }

    /** Makes the template of the streams whose names start so. */
    void streamTemplate(String prefix, String settings) {
        node().put(
                        "/_index_template/" + prefix,
                        json(
                                "{'index_patterns': '%s*', 'data_stream': {}, 'template': {'settings': {'number_of_replicas': 0%s}}}"
                                        .formatted(prefix, settings)))
                .ok();
    }

    /** Returns the collection that took the document. */
    String write(String target) {
        return node().post("/%s/_doc".formatted(target), Map.of("@timestamp", "2026-01-01"))
                .ok()
                .required("_index")
                .asString();
    }

    List<String> members(String stream) {
        return node().get("/_data_stream/" + stream).ok().findValuesAsString("index_name");
    }

    JsonNode settings(String collection) {
        return node().get("/%s/_settings?flat_settings".formatted(collection))
                .ok()
                .required(collection)
                .required("settings");
    }

    /** Stores a policy that has the repository's name. */
    Answer schedule(String schedule, String indices) {
        return node().put(
                        "/_slm/policy/" + repository,
                        json(
                                "{'name': '<auto-{now/d}>', 'schedule': '%s', 'repository': '%s', 'config': {'indices': '%s'}, 'retention': {'max_count': 2}}"
                                        .formatted(schedule, repository, indices)));
    }

    void allowSchedulesEvery(String interval) {
        node().put(
                        "/_cluster/settings",
                        Map.of("persistent", Collections.singletonMap("slm.minimum_interval", interval)))
                .ok();
    }

    JsonNode policy() {
        return cluster.node(2).get("/_slm/policy/" + repository).ok().required(repository);
    }

    List<String> states(String snapshots) {
        return cluster.node(2).get(path(snapshots)).ok().findValuesAsString("state");
    }
}
