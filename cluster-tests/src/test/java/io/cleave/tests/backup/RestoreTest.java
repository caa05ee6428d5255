package io.cleave.tests.backup;

import static io.cleave.tests.backup.Backups.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Restores into a cluster whose policies, streams and aliases have moved on since the snapshot. */
class RestoreTest {
    private static final String RENAMED = "'rename_pattern': '(.+)', 'rename_replacement': '$1-back'";

    private final Backups backups = new Backups(LocalCluster.shared(), "restores");
    private final Api node = backups.cluster().node(1);

    @Test
    void whatAPolicyDeletedComesBackUnderNoPolicyAndWithANewAge() {
        node.put(
                        "/_ilm/policy/rs-month",
                        json("{'policy': {'phases': {'delete': {'min_age': '30d', 'actions': {'delete': {}}}}}}"))
                .ok();
        node.put("/_ilm/policy/rs-never", json("{'policy': {'phases': {'hot': {'actions': {}}}}}"))
                .ok();
        node.put(
                        "/rs-aged",
                        json(
                                "{'settings': {'creation_date': 1000, 'lifecycle.origination_date': 1000, 'lifecycle.name': 'rs-never'}}"))
                .ok();
        backups.write("rs-aged");
        backups.take("aged", "rs-aged").ok();
        node.put("/rs-aged/_settings", Map.of("lifecycle.name", "rs-month")).ok();
        await().atMost(Layouts.PATIENCE).until(() -> node.get("/rs-aged").status() == 404);
        long before = System.currentTimeMillis();

        backups.restore("aged", "{}").ok();
        backups.restore("aged", "{%s, 'index_settings': {'lifecycle.name': 'rs-month'}}".formatted(RENAMED))
                .ok();

        assertThat(backups.settings("rs-aged").propertyNames()).noneMatch(name -> name.contains("lifecycle"));
        assertThat(backups.settings("rs-aged").required("index.creation_date").asLong())
                .isGreaterThanOrEqualTo(before);
        await().atMost(Layouts.PATIENCE)
                .until(() -> node.get("/rs-aged-back/_ilm/explain").text().contains("the delete phase begins at"));
        node.delete("/rs-aged,rs-aged-back").ok();
    }

    @Test
    void aRestoreWhoseSettingsDoNotFitItsMappingLeavesTheClosedCollection() {
        node.put(
                        "/rs-words",
                        json(
                                "{'settings': {'analysis': {'analyzer': {'own': {'type': 'english'}}}}, 'mappings': {'properties': {'t': {'type': 'text', 'analyzer': 'own'}}}}"))
                .ok();
        backups.take("words", "rs-words").ok();
        backups.write("rs-words");
        node.post("/rs-words/_close", null).ok();

        assertThat(backups.restore("words", "{'ignore_index_settings': ['index.analysis.*']}")
                        .text())
                .contains("\"status\":400", "own");

        node.post("/rs-words/_open", null).ok();
        assertThat(node.count("rs-words")).isOne();
        node.delete("/rs-words").ok();
    }

    @Test
    void aCollectionIsNotRestoredWithoutItsSynonyms() {
        node.put("/_synonyms/rs-set", json("{'synonyms_set': []}")).ok();
        node.put(
                        "/rs-alike",
                        json(
                                "{'settings': {'analysis': {'filter': {'same': {'type': 'synonym_graph', 'synonyms_set': 'rs-set', 'updateable': true}}}}}"))
                .ok();
        backups.take("alike", "rs-alike").ok();
        node.delete("/rs-alike").ok();
        node.delete("/_synonyms/rs-set").ok();
        assertThat(backups.restore("alike", "{}").refused(400, "illegal_argument_exception"))
                .contains("[rs-set]");
    }

    @Test
    void aStreamIsRestoredByItsNameOrAPatternAndGoesOn() {
        node.put(
                        "/_ilm/policy/rs-roll",
                        json("{'policy': {'phases': {'hot': {'actions': {'rollover': {'max_age': '1d'}}}}}}"))
                .ok();
        backups.streamTemplate("rs-logs", ", 'lifecycle.name': 'rs-roll'");
        backups.write("rs-logs");
        node.post("/rs-logs/_rollover", null).ok();
        backups.write("rs-logs");
        List<String> members = backups.members("rs-logs");
        JsonNode taken = backups.take("stream", "rs-logs*,-.*").ok();

        for (String body : List.of("{'indices': 'rs-logs'}", "{'indices': 'rs-l*', 'include_aliases': false}")) {
            node.delete("/_data_stream/rs-logs").ok();
            backups.restore("stream", body).ok();
            assertThat(backups.members("rs-logs")).isEqualTo(members);
            assertThat(backups.write("rs-logs")).isEqualTo(members.getLast());
            assertThat(node.count("rs-logs")).isEqualTo(3);
        }

        assertThat(taken.at("/snapshot/data_streams").toString()).isEqualTo("[\"rs-logs\"]");
        assertThat(members.stream().map(member -> backups.settings(member).has("index.lifecycle.name")))
                .containsExactly(false, true);
        node.delete("/_data_stream/rs-logs").ok();
    }

    @Test
    void nothingRenamedJoinsTheLiveStreamAndAFormerWriteIndexTakesNoWrites() {
        backups.streamTemplate("rs-live", "");
        String first = backups.write("rs-live");
        backups.take("live", "rs-live").ok();
        String second =
                node.post("/rs-live/_rollover", null).ok().required("new_index").asString();

        backups.restore("live", "{%s}".formatted(RENAMED)).ok();
        backups.restore(
                        "live",
                        "{'indices': '%s', 'rename_pattern': '.+', 'rename_replacement': 'rs-plain'}".formatted(first))
                .ok();

        assertThat(backups.members("rs-live")).containsExactly(first, second);
        assertThat(backups.write("rs-live-back")).isEqualTo(first.replace("rs-live", "rs-live-back"));
        assertThat(node.post("/rs-live-back/_rollover", null)
                        .ok()
                        .required("new_index")
                        .asString())
                .startsWith(".ds-rs-live-back-")
                .endsWith("-000002");
        assertThat(Stream.of("rs-live", "rs-live-back", "rs-plain").map(node::count))
                .containsExactly(1L, 2L, 1L);

        node.delete("/" + first).ok();
        backups.restore("live", "{}").ok();

        assertThat(backups.members("rs-live")).containsExactly(first, second);
        assertThat(backups.write("rs-live")).isEqualTo(second);
        node.delete("/_data_stream/rs-live,rs-live-back").ok();
        node.delete("/rs-plain").ok();
    }

    @Test
    void anAliasKeepsItsWriteIndexAndShowsNoDocumentTwice() {
        node.put("/rs-series-000001", json("{'aliases': {'rs-series': {'is_write_index': true}, 'rs-only': {}}}"))
                .ok();
        backups.write("rs-series");
        backups.take("series", "rs-series").ok();
        node.post("/rs-series/_rollover", json("{'aliases': {'rs-only': {}}}")).ok();

        backups.restore("series", "{%s}".formatted(RENAMED)).ok();
        assertThat(node.count("rs-series")).isOne();
        node.delete("/rs-series-000001").ok();
        backups.restore("series", "{}").ok();

        assertThat(Stream.of("rs-series", "rs-only").map(node::count)).containsOnly(1L);
        assertThat(Stream.of("rs-series", "rs-only").map(backups::write)).containsOnly("rs-series-000002");
        node.delete("/rs-series-000001,rs-series-000001-back,rs-series-000002").ok();
    }

    @Test
    void aRenamedCollectionRollsOverUnderItsNewName() {
        String dated = node.put("/%3Crs-dated-%7Bnow%2Fd%7D-000001%3E", json("{'aliases': {'rs-dated': {}}}"))
                .ok()
                .required("index")
                .asString();
        backups.take("dated", dated).ok();
        node.delete("/" + dated).ok();

        backups.restore("dated", "{'rename_pattern': 'dated', 'rename_replacement': 'moved'}")
                .ok();

        String moved = dated.replace("dated", "moved");
        String next = node.post("/rs-dated/_rollover", null)
                .ok()
                .required("new_index")
                .asString();
        assertThat(next).isEqualTo(moved.replace("000001", "000002"));
        node.delete("/" + moved + "," + next).ok();
    }

    @Test
    void aPatternThatMatchesNothingIsRefused() {
        node.put("/rs-some", null).ok();
        for (String indices : List.of("rs-none*", "rs-some,rs-none*", "rs-some*,-rs-some")) {
            backups.take("none", indices).refused(404, "index_not_found_exception");
        }
        backups.take("some", "rs-some").ok();
        node.delete("/rs-some").ok();

        for (String body : List.of(
                "{'indices': 'rs-none*'}",
                "{'indices': 'rs-some,rs-none*'}",
                "{'indices': 'rs-none', 'ignore_unavailable': true}")) {
            backups.restore("some", body).refused(404, "index_not_found_exception");
        }
        backups.restore("some", "{'indices': 'rs-some,rs-none*', 'ignore_unavailable': true}")
                .ok();
        node.get(backups.path("none")).refused(404, "snapshot_missing_exception");
        node.delete("/rs-some").ok();
    }

    @Test
    void aRestoreThatIsBuildingHoldsUpNoAlias() {
        node.create("rs-slow", 1, 0, Map.of());
        backups.fill("rs-slow");
        node.put("/rs-slow/_alias/rs-both", null).ok();
        backups.take("slow", "rs-slow").ok();
        backups.deleteWithFiles("rs-slow");
        node.put("/rs-quick", json("{'aliases': {'rs-both': {}}}")).ok();
        node.limitRate(RateLimit.COPYING, "64kb");
        try {
            node.post(backups.path("slow") + "/_restore", null).ok();

            assertThat(Stream.of(
                            node.put("/rs-quick,rs-slow/_alias/rs-added", null),
                            node.delete("/rs-slow/_alias/rs-added")))
                    .allMatch(answer -> answer.ok().required("acknowledged").asBoolean());
            assertThat(node.get("/_alias/rs-both").ok().propertyNames()).containsExactly("rs-quick");
            assertThat(backups.write("rs-both")).isEqualTo("rs-quick");
            assertThat(node.count("rs-both")).isOne();
        } finally {
            node.limitRate(RateLimit.COPYING, null);
        }

        node.awaitGreen("rs-slow");
        assertThat(node.count("rs-both")).isEqualTo(2401);
        assertThat(backups.write("rs-both")).isEqualTo("rs-quick");
        node.delete("/rs-quick,rs-slow").ok();
    }

    @Test
    void aLaterSnapshotMendsADamagedPart() throws IOException {
        Backups own = new Backups(backups.cluster(), "mended");
        node.create("rs-mended", 1, 0, Map.of());
        node.addNoise("rs-mended", 100);
        own.take("first", "rs-mended").ok();
        try (Stream<Path> files = Files.walk(own.cluster().dir().resolve("backups/mended/files"))) {
            for (Path part : files.filter(Files::isRegularFile).toList()) {
                byte[] bytes = Files.readAllBytes(part);
                bytes[bytes.length / 2] ^= 1;
                Files.write(part, bytes);
            }
        }

        own.take("second", "rs-mended").ok();

        own.deleteWithFiles("rs-mended");
        own.restore("second", "{}").ok();
        assertThat(node.count("rs-mended")).isEqualTo(100);
        node.delete("/rs-mended").ok();
    }

    @Test
    void snapshotsAreListedByThePageAndHaveAStatus() {
        Api node = LocalCluster.shared().node(1);
        var _ = backups.write("listed");
        for (String name : List.of("listed-b", "listed-c", "listed-a")) {
            backups.take(name, "listed").ok();
        }

        JsonNode page = node.get(backups.path("listed-*") + "?sort=name&order=desc&offset=1&size=1")
                .ok();
        JsonNode status = node.get(backups.path("listed-a") + "/_status").ok().at("/snapshots/0");

        assertThat(page.findValuesAsString("snapshot")).containsExactly("listed-b");
        assertThat(page.get("remaining").asInt()).isOne();
        assertThat(status.get("state").asString()).isEqualTo("SUCCESS");
        assertThat(status.at("/shards_stats/done").asInt()).isOne();
        assertThat(status.at("/stats/total/size_in_bytes").asLong()).isPositive();
        assertThat(node.get(backups.path("_status")).ok().get("snapshots")).isEmpty();
    }
}
