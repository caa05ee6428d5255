package io.cleave.tests.launcher;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Moves data from the shared cluster to one of the test's own, in both ways. */
@Tag("long")
class ImportTest {
    private static final Api OLD = LocalCluster.shared().node(1);
    private static final int DOCUMENTS = 2500;
    private static LocalCluster cluster;
    private static Api fresh;

    @BeforeAll
    static void fill() {
        cluster = LocalCluster.start(
                1, "--set", "nodes:reindex.remote.whitelist=" + OLD.address().getAuthority());
        fresh = cluster.node(1);
        OLD.put(
                        "/_ingest/pipeline/moved",
                        json("{_meta: {managed: true}, processors: [{append: {field: 'seen', value: 'once'}}]}"))
                .ok();
        OLD.put(
                        "/moved-books",
                        json(
                                "{settings: {number_of_shards: 3, final_pipeline: 'moved'}, aliases: {'moved-first': {filter: {range: {n: {lt: 10}}}}}}"))
                .ok();
        OLD.post(
                        "/moved-books/_bulk?refresh",
                        IntStream.range(0, DOCUMENTS)
                                .mapToObj(n -> "{\"index\":{\"_id\":\"%d\",\"routing\":\"r%d\"}}\n{\"n\":%d}\n"
                                        .formatted(n, n % 7, n))
                                .collect(Collectors.joining()))
                .ok();
        OLD.put("/moved-books/_block/write", null).ok();
        OLD.put("/_index_template/moved", json("{index_patterns: 'moved-events', data_stream: {}}"))
                .ok();
        for (String day : List.of("2026-01-01", "2026-01-02")) {
            OLD.post("/moved-events/_doc", Map.of("@timestamp", day)).ok();
            OLD.post("/moved-events/_rollover", null).ok();
        }
        OLD.put("/moved-events/_alias/moved-all", null).ok();
    }

    @AfterAll
    static void stop() {
        List.of("/moved-books", "/_data_stream/moved-events", "/_index_template/moved", "/_ingest/pipeline/moved")
                .forEach(OLD::delete);
        cluster.close();
    }

    private static Shell.Result importing(String... options) throws IOException {
        return Shell.run(
                Map.of("CLEAVE_FROM_PASSWORD", Cluster.PASSWORD),
                Stream.concat(
                                Stream.of(
                                        "../cleave",
                                        "import",
                                        "--from",
                                        OLD.address().toString(),
                                        "--from-user",
                                        "admin",
                                        "-c",
                                        "moved-*",
                                        "--dir",
                                        cluster.dir().toString(),
                                        "--state",
                                        cluster.dir().resolve("import.json").toString()),
                                Stream.of(options))
                        .toArray(String[]::new));
    }

    @Test
    void anImportChecksCopiesAndResumes() throws IOException {
        importing("--check").ok();
        assertThat(fresh.get("/moved-books").status()).isEqualTo(404);

        // A collection that was made by hand is filled. This one rejects most of the documents.
        fresh.put(
                        "/moved-books",
                        json("{mappings: {dynamic_templates: [{small: {match: 'n', mapping: {type: 'byte'}}}]}}"))
                .ok();
        assertThat(importing().err()).contains("moved-books/", "rejected");
        assertThat(fresh.get("/_alias/moved-first").status()).isEqualTo(404);

        fresh.delete("/moved-books").ok();
        assertThat(importing("--slice-size", "1000", "--page-size", "300").ok())
                .containsPattern("moved-books +2500 +2500")
                .containsPattern("moved-events +2 +2");
        assertThat(fresh.get("/moved-books/_source/8?routing=r1").ok())
                .isEqualTo(OLD.get("/moved-books/_source/8?routing=r1").ok());
        assertThat(fresh.count("moved-first")).isEqualTo(10);
        assertThat(fresh.count("moved-all")).isEqualTo(2);
        fresh.get("/_ingest/pipeline/moved").ok();
        assertThat(fresh.get("/moved-books/_settings").text())
                .contains("\"final_pipeline\":\"moved\"", "\"write\":\"true\"");

        importing().ok();
        assertThat(fresh.get("/moved-books/_doc/8?routing=r1")
                        .ok()
                        .required("_version")
                        .asInt())
                .isOne();
    }

    @Test
    void aReindexReadsAListedHost() {
        String body =
                "{source: {index: 'moved-books', size: 400, query: {range: {n: {gte: 500}}}, remote: {host: '%s', username: 'admin', password: '%s'}},"
                        + "dest: {index: 'pulled'}, script: 'ctx._source.n *= 2'}";
        assertThat(fresh.post("/_reindex", json(body.formatted(OLD.address(), Cluster.PASSWORD)))
                        .ok()
                        .required("created")
                        .asInt())
                .isEqualTo(2000);
        assertThat(fresh.get("/pulled/_source/700?routing=r0")
                        .ok()
                        .required("n")
                        .asInt())
                .isEqualTo(1400);

        assertThat(fresh.post("/_reindex", json(body.formatted(OLD.address(), "wrong")))
                        .refused(400, "illegal_argument_exception"))
                .contains("answered 401");
        assertThat(OLD.post("/_reindex", json(body.formatted(fresh.address(), Cluster.PASSWORD)))
                        .refused(400, "illegal_argument_exception"))
                .contains("not whitelisted");
    }
}
