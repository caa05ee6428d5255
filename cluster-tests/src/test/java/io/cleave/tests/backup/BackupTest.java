package io.cleave.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.BulkLoad;
import io.cleave.tests.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Snapshots of the shared cluster, restored on a new one that shares only the repository. */
class BackupTest {
    private static final LocalCluster origin = LocalCluster.shared();
    private static LocalCluster fresh;

    private final Api from = origin.node(1);
    private final Api to = fresh.node(1);

    @BeforeAll
    static void start() {
        fresh = LocalCluster.start(
                2,
                "--set",
                "nodes:cleave.backup.roots=" + origin.dir().resolve("backups"),
                "--set",
                "nodes:cleave.backup.s3.access-key=" + Seaweed.ACCESS_KEY,
                "--set",
                "nodes:cleave.backup.s3.secret-key=" + Seaweed.SECRET_KEY);
    }

    @AfterAll
    static void stop() {
        fresh.close();
    }

    private Path shareFolder(String name) {
        from.put("/_snapshot/" + name, Map.of("type", "fs", "settings", Map.of("location", name)))
                .ok();
        to.put("/_snapshot/" + name, Map.of("type", "fs", "settings", Map.of("location", name, "readonly", true)))
                .ok();
        return origin.dir().resolve("backups").resolve(name);
    }

    private static void take(Api node, String snapshot, String collection) {
        JsonNode taken = node.put(
                        "/_snapshot/%s?wait_for_completion=true".formatted(snapshot), Map.of("indices", collection))
                .ok();
        assertThat(taken.at("/snapshot/state").asString()).isEqualTo("SUCCESS");
    }

    private Answer restore(String snapshot, String as, int shards) {
        return to.post(
                "/_snapshot/%s/_restore?wait_for_completion=true".formatted(snapshot),
                Map.of(
                        "rename_pattern",
                        ".+",
                        "rename_replacement",
                        as,
                        "index_settings",
                        Map.of("number_of_shards", shards)));
    }

    /** Each document's id, routing, version, token and source. */
    private static List<String> documents(Api node, String collection) {
        node.post("/%s/_refresh".formatted(collection), null).ok();
        return node.get("/%s/_search?size=10000&version&seq_no_primary_term".formatted(collection))
                .ok()
                .at("/hits/hits")
                .valueStream()
                .map(hit -> ((ObjectNode) hit).without("_index").toString())
                .sorted()
                .toList();
    }

    @Test
    void aSnapshotTakenUnderWritesAndAReshardRestoresAtAnotherShardCount() {
        shareFolder("busy");
        BulkLoad load = new BulkLoad(origin, "backup-busy", 3);
        load.start();
        load.awaitBulks(12);
        Set<Integer> acknowledged = load.acknowledged();
        Layouts.submitReshard(origin, "backup-busy", 2, "under-a-snapshot");
        take(from, "busy/one", "backup-busy");
        load.stop();

        restore("busy/one", "busy", 5).ok();

        BulkLoad.assertEachOnce(to, "busy", acknowledged);
        Layouts.assertWhole(fresh, "busy", 5, 1);
        from.delete("/backup-busy").ok();
    }

    @Test
    void aRestoreHasTheSameDocumentsVersionsAndAliases() {
        shareFolder("exact");
        try (Traffic traffic = new Traffic(origin, "backup-exact", 3, 1, 1)) {
            traffic.awaitProgress(20);
            take(from, "exact/earlier", "backup-exact");
            traffic.awaitProgress(20);
        }
        from.put("/backup-exact/_alias/backup-alias", null).ok();
        from.put("/_index_template/backup-template", Map.of("index_patterns", "backup-none-*"))
                .ok();
        take(from, "exact/later", "backup-exact");

        to.post(
                        "/_snapshot/exact/later/_restore?wait_for_completion=true",
                        Map.of("include_global_state", true, "index_settings", Map.of("index.number_of_shards", 2)))
                .ok();

        assertThat(documents(to, "backup-alias")).isEqualTo(documents(from, "backup-exact"));
        to.get("/_index_template/backup-template").ok();
        long saved =
                to.get("/backup-exact/_doc/counter").ok().required("_seq_no").asLong();
        assertThat(to.put("/backup-exact/_doc/counter", Map.of())
                        .ok()
                        .required("_seq_no")
                        .asLong())
                .isGreaterThan(saved);
        assertThat(to.post("/_snapshot/exact/later/_restore", null).refused(400, "resource_already_exists_exception"))
                .contains("rename_pattern");
        from.delete("/backup-exact").ok();
        from.delete("/_index_template/backup-template").ok();
    }

    @Test
    void snapshotsShareFilesAndDeletingOneHarmsNoOther() throws IOException {
        Path folder = shareFolder("shared");
        from.create("backup-shared", 2, 0, Map.of());
        from.addNoise("backup-shared", 3000);
        // Or a merge could come between the snapshots.
        from.post("/backup-shared/_forcemerge?max_num_segments=1", null).ok();
        take(from, "shared/first", "backup-shared");
        long first = bytesIn(folder);
        from.addNoise("backup-shared", 100);
        take(from, "shared/second", "backup-shared");
        assertThat(bytesIn(folder)).isBetween(first, first * 11 / 10);
        Path foreign = Files.writeString(folder.resolve("files/notes.txt"), "");

        from.delete("/_snapshot/shared/first").ok();

        restore("shared/second", "shared", 1).ok();
        assertThat(documents(to, "shared")).isEqualTo(documents(from, "backup-shared"));
        restore("shared/first", "gone", 1).refused(404, "snapshot_missing_exception");
        assertThat(to.delete("/_snapshot/shared/second").refused(400, "illegal_argument_exception"))
                .contains("read-only");
        from.delete("/_snapshot/shared/*").ok();
        assertThat(bytesIn(folder)).isZero();
        assertThat(foreign).exists();
        from.delete("/backup-shared").ok();
    }

    @Test
    void nothingIsDeletedWhileASnapshotCountsOnIt() {
        shareFolder("slow");
        to.put("/_snapshot/slow", Map.of("type", "fs", "settings", Map.of("location", "slow")))
                .ok();
        to.create("slow", 1, 0, Map.of());
        to.addNoise("slow", 100);
        take(to, "slow/first", "slow");
        to.addNoise("slow", 9000);
        to.addNoise("slow", 100);
        to.limitRate(RateLimit.COPYING, "64kb");
        to.put("/_snapshot/slow/second", Map.of("indices", "slow")).ok();

        assertThat(from.get("/_snapshot/slow/_current")
                        .ok()
                        .at("/snapshots/0/state")
                        .asString())
                .isEqualTo("IN_PROGRESS");
        assertThat(from.delete("/_snapshot/slow/first").refused(503, "concurrent_snapshot_execution_exception"))
                .contains("[second]");

        to.limitRate(RateLimit.COPYING, null);
        await().atMost(Layouts.PATIENCE)
                .until(() -> from.delete("/_snapshot/slow/first").status() == 200);
        restore("slow/second", "slow-restored", 2).ok();
        assertThat(to.count("slow-restored")).isEqualTo(9200);
    }

    @Test
    void aDamagedRepositoryFailsTheRestoreByNameAndLeavesNothing() throws IOException {
        Path folder = shareFolder("damaged");
        from.create("backup-damaged", 1, 0, Map.of());
        from.addNoise("backup-damaged", 100);
        take(from, "damaged/one", "backup-damaged");
        Path largest = filesIn(folder).stream()
                .max(Comparator.comparingLong(file -> file.toFile().length()))
                .orElseThrow();
        byte[] bytes = Files.readAllBytes(largest);
        bytes[bytes.length / 2] ^= 1;
        Files.write(largest, bytes);

        assertThat(restore("damaged/one", "damaged", 1).refused(500, "snapshot_restore_exception"))
                .contains("does not match its checksum");
        to.get("/damaged").refused(404, "index_not_found_exception");
        from.delete("/backup-damaged").ok();
    }

    @Test
    void badDefinitionsAndNamesAreRefusedByName() {
        for (String location : List.of("../node-1", "/etc")) {
            assertThat(from.put("/_snapshot/outside", Map.of("type", "fs", "settings", Map.of("location", location)))
                            .refused(400, "illegal_argument_exception"))
                    .contains("cleave.backup.roots");
        }
        assertThat(from.put("/_snapshot/other", Map.of("type", "gcs")).text()).contains("[fs] or [s3]");
        assertThat(from.put(
                                "/_snapshot/keys",
                                Map.of("type", "s3", "settings", Map.of("bucket", "b", "secret_key", "k")))
                        .text())
                .contains("secret_key");
        from.get("/_snapshot/outside").refused(404, "repository_missing_exception");
        shareFolder("names");
        from.put("/_snapshot/names/..%2Fup", null).refused(400, "invalid_snapshot_name_exception");
        from.put("/_snapshot/names/twice?wait_for_completion=true", Map.of("indices", "-*"))
                .ok();
        from.put("/_snapshot/names/twice", null).refused(400, "invalid_snapshot_name_exception");
    }

    @Test
    @Tag("long")
    @EnabledIf(
            value = "io.cleave.tests.backup.Seaweed#isInstalled",
            disabledReason = "it needs SeaweedFS's weed on the PATH")
    void worksOnAnS3Server(@TempDir Path folder) throws IOException {
        try (Seaweed server = new Seaweed(folder)) {
            to.create("for-s3", 1, 1, Map.of());
            to.addNoise("for-s3", 9800);
            to.post("/for-s3/_forcemerge?max_num_segments=1", null).ok();
            server.createBucket();
            var repository = Map.of(
                    "type",
                    "s3",
                    "settings",
                    Map.of("bucket", Seaweed.BUCKET, "endpoint", server.endpoint(), "base_path", "/cleave/"));
            await().atMost(Layouts.PATIENCE)
                    .untilAsserted(() -> to.put("/_snapshot/s3", repository).ok());
            take(to, "s3/first", "for-s3");
            to.addNoise("for-s3", 100);
            take(to, "s3/second", "for-s3");
            to.delete("/_snapshot/s3/first").ok();
            List<String> saved = documents(to, "for-s3");
            // Otherwise the restore would link the files that its nodes have, and read nothing.
            List<Path> cores = Layouts.coreFolders(fresh, "for-s3");
            to.delete("/for-s3").ok();
            await().atMost(Layouts.PATIENCE).until(() -> cores.stream().noneMatch(Files::exists));

            restore("s3/second", "from-s3", 3).ok();

            assertThat(documents(to, "from-s3")).isEqualTo(saved);
            assertThat(to.get("/_snapshot/s3/_all").ok().findValuesAsString("snapshot"))
                    .containsExactly("second");
        }
    }

    private static long bytesIn(Path folder) throws IOException {
        return filesIn(folder).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
