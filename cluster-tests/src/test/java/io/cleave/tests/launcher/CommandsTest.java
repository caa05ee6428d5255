package io.cleave.tests.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** {@code load}, {@code status}, {@code reshard} and {@code bench api}, against a running cluster. */
class CommandsTest {
    private final LocalCluster cluster = LocalCluster.shared();
    private final Api node = cluster.node(1);

    @TempDir
    Path dir;

    @Test
    void aTableIsLoadedSearchedAndResharded() throws IOException {
        Path file = dir.resolve("shops.csv.gz");
        try (Writer out = new OutputStreamWriter(new GZIPOutputStream(Files.newOutputStream(file)), UTF_8)) {
            out.write("Code;Postcode;Price\r\n");
            for (int row = 0; row < 9000; row++) {
                out.write("%d;%d;10\r\n".formatted(row % 4500, 10_000 + row));
            }
            out.write("12345678901234567890;01234;10,5\r\n");
        }

        assertThat(Shell.cleave(cluster, "load", "-c", "shops", "--id", "code", file.toString())
                        .ok())
                .contains("Loaded 9,001 records", "4500 replaced");
        assertThat(node.get("/shops/_search?q=price:%3E10")
                        .ok()
                        .at("/hits/hits")
                        .findValues("_source")
                        .toString())
                .isEqualTo("[{\"code\":\"12345678901234567890\",\"postcode\":\"01234\",\"price\":10.5}]");
        assertThat(node.get("/shops/_count?q=postcode.keyword:%3E=14500")
                        .ok()
                        .path("count")
                        .asInt())
                .as("the later row of each id")
                .isEqualTo(4500);

        assertThat(Shell.cleave(cluster, "reshard", "-c", "shops", "--shards", "5", "--dry-run")
                        .ok())
                .contains("from 1 shards to 5");
        assertThat(Shell.cleave(cluster, "status", "-c", "shops").out()).containsPattern("shops +\\w+ +1 +1 ");
        assertThat(Shell.cleave(cluster, "reshard", "-c", "shops", "--shards", "5", "--json")
                        .ok())
                .contains("\"state\":\"completed\"");
        node.awaitGreen("shops");
        assertThat(Shell.cleave(cluster, "status", "-c", "shops").ok()).containsPattern("shops +green +5 +1 ");

        await().atMost(Layouts.PATIENCE)
                .until(() -> Shell.cleave(cluster, "top", "--limit", "50")
                        .ok()
                        .matches("(?s).*collection +shops +\\d+.*user +admin.*"));

        String mapping = Files.writeString(
                        dir.resolve("remap.json"),
                        "{\"mappings\": {\"properties\": {\"postcode\": {\"type\": \"long\"}}}}")
                .toString();
        assertThat(Shell.cleave(cluster, "remap", "-c", "shops", mapping, "--dry-run")
                        .ok())
                .containsPattern("postcode .*text.*long")
                .contains("documents tried fit");
        assertThat(Shell.cleave(cluster, "remap", "-c", "shops", mapping).ok()).contains("Remapped shops");
        assertThat(node.get("/shops/_count?q=postcode:1234").ok().path("count").asInt())
                .isEqualTo(1);

        node.put("/shops/_settings", Map.of("number_of_replicas", 3)).ok();
        Shell.Result yellow = Shell.cleave(cluster, "status", "-c", "shops", "--json");
        assertThat(yellow.status()).isEqualTo(3);
        assertThat(JsonMapper.shared().readTree(yellow.out()).at("/cluster/reasons"))
                .hasSize(5);
        node.delete("/shops").ok();
    }

    @Test
    void recordsWithManyDistinctKeysLoadUnlessALimitWasSet() throws IOException {
        StringBuilder records = new StringBuilder();
        for (int record = 0; record < 170; record++) {
            records.append("{\"name\":{\"a%1$d\":\"one\",\"b%1$d\":\"two\",\"c%1$d\":\"three\"}}\n".formatted(record));
        }
        String file = Files.writeString(dir.resolve("names.json"), records).toString();
        node.put("/names-limited", Map.of("settings", Map.of("index.mapping.total_fields.limit", 600)))
                .ok();

        assertThat(Shell.cleave(cluster, "load", "-c", "names", file).ok()).contains("Loaded 170 records");
        assertThat(node.get("/names/_count?q=name.c169.keyword:three")
                        .ok()
                        .path("count")
                        .asInt())
                .isEqualTo(1);
        assertThat(Shell.cleave(cluster, "load", "-c", "names-limited", file).err())
                .contains("total fields [600]");
        node.delete("/names,names-limited").ok();
    }

    @Test
    void eachRejectedRecordIsNamedAndTheRestAreLoaded() throws IOException {
        node.create("ledger", 1, 0, Map.of("sum", "integer"));
        Path file = Files.writeString(dir.resolve("sums.ndjson"), """
                {"sum": 1, "account": 7}
                {"sum": "many"}

                {"sum": 3
                {"sum": 4, "account": 12345678901234567890}
                """);

        Shell.Result result = Shell.cleave(cluster, "load", "-c", "ledger", file.toString());

        assertThat(result.status()).isEqualTo(3);
        assertThat(result.err())
                .contains(file + ":2: rejected: failed to parse field [sum]", file + ":4: rejected: not valid JSON");
        assertThat(node.get("/ledger/_search?q=account:12345678901234567890").text())
                .contains("\"account\": 12345678901234567890}");
        assertThat(node.count("ledger")).isEqualTo(2);
        node.delete("/ledger").ok();
    }

    @Test
    void anAmbiguousFileLeavesNothingBehind() throws IOException {
        Path file = Files.writeString(dir.resolve("days.csv"), "name,day\na,01/02/2024\n");

        Shell.Result result = Shell.cleave(cluster, "load", "-c", "days", file.toString());

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("--date-format d/M/yyyy for 2024-02-01");
        assertThat(node.get("/days").status()).isEqualTo(404);
    }

    @Test
    void aRefusalIsOneLine() throws IOException {
        assertThat(Shell.cleave(cluster, "reshard", "-c", "absent", "--shards", "2")
                        .err())
                .hasLineCount(1)
                .contains("[absent]");
        assertThat(Shell.run(
                                Map.of("CLEAVE_PASSWORD", "wrong"),
                                "../cleave",
                                "status",
                                "--url",
                                cluster.admin().address().toString())
                        .err())
                .hasLineCount(1)
                .contains("refused the credentials")
                .doesNotContain("wrong");
    }

    @Test
    @Tag("long")
    void theBenchmarkRunsEveryWorkloadWithoutAFailure() throws IOException {
        Shell.run(
                        Map.of("CLEAVE_PASSWORD", LocalCluster.PASSWORD),
                        "../cleave",
                        "bench",
                        "api",
                        "--url",
                        node.address().toString(),
                        "--admin-url",
                        cluster.admin().address().toString(),
                        "--documents",
                        "3000",
                        "--seconds",
                        "0",
                        "--warm-up",
                        "0",
                        "--calm",
                        "1",
                        "--out",
                        dir.toString())
                .ok();

        JsonNode results = JsonMapper.shared().readTree(dir.resolve("results.json"));
        assertThat(results)
                .hasSizeGreaterThan(80)
                .allMatch(timing -> timing.path("failed").asInt() == 0);
        assertThat(dir.resolve("reshard.svg")).content().contains("polyline");
        assertThat(node.get("/bench-*").ok()).isEmpty();
    }
}
