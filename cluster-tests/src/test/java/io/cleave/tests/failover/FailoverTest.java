package io.cleave.tests.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.OnLocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** A shard of two copies loses one of them. */
class FailoverTest extends OnLocalCluster {

    enum Damage {
        /** Its uncommitted segments have names that the new primary uses too. */
        NONE,
        FOLDER_LOST,
        LOG_CORRUPT
    }

    @Test
    void aKilledPrimaryComesBackAsAReplicaThatCanTakeOver() {
        killTwice(Damage.NONE);
    }

    @ParameterizedTest
    @EnumSource(names = {"FOLDER_LOST", "LOG_CORRUPT"})
    @Tag("long")
    void soDoesOneWhoseFilesWereDamagedMeanwhile(Damage damage) {
        killTwice(damage);
    }

    /** The second death leaves the shard to the copy that came back, and so shows that it was made whole. */
    private void killTwice(Damage damage) {
        try (Traffic traffic = new Traffic(cluster, NAME, 1, 1, damage.name().hashCode())) {
            for (Damage round : new Damage[] {damage, Damage.NONE}) {
                traffic.awaitProgress(10);
                String primary = primary();
                traffic.clients().avoiding(primary, () -> {
                    cluster.kill(primary);
                    traffic.awaitProgress(10);
                    inflict(round, primary);
                    cluster.up();
                });
                Layouts.assertWhole(cluster, NAME, 1, 1);
                assertThat(primary()).isNotEqualTo(primary);
            }
        }
    }

    @Test
    void aPrimaryThatWasFrozenUntilReplacedAcknowledgesNothingAndShowsNothingStale() {
        cluster.node(1).create(NAME, 1, 1, Map.of("by", "keyword"));
        String primary = primary();
        Api frozen = cluster.api(primary);
        Api other = cluster.nodeOtherThan(primary);
        JsonNode first =
                frozen.put("/books/_doc/1?refresh=true", Map.of("by", "first")).ok();
        String ifUnchanged = "/books/_doc/1?refresh=true&if_seq_no=%s&if_primary_term=%s"
                .formatted(first.required("_seq_no"), first.required("_primary_term"));

        cluster.freeze(primary);
        other.put(ifUnchanged, Map.of("by", "successor")).ok();
        CompletableFuture<Answer> write = frozen.sendAsync("PUT", ifUnchanged, Map.of("by", "zombie"));
        CompletableFuture<Answer> get = frozen.sendAsync("GET", "/books/_doc/1", null);
        CompletableFuture<Answer> search = frozen.sendAsync("GET", "/books/_search", null);
        cluster.thaw(primary);

        write.join().refused(409, "version_conflict_engine_exception");
        assertThat(get.join().ok().at("/_source/by").asString()).isEqualTo("successor");
        assertThat(search.join().ok().at("/hits/hits/0/_source/by").asString()).isEqualTo("successor");
        Layouts.assertWhole(cluster, NAME, 1, 1);
    }

    @Test
    void sequenceNumbersNeverGoBackThoughTheNewestDocumentsAreMergedAway() {
        Api node = cluster.node(1);
        node.create(NAME, 1, 1, Map.of());
        node.put("/books/_doc/kept", Map.of()).ok();
        node.put("/books/_doc/newest", Map.of()).ok();
        long highest =
                node.delete("/books/_doc/newest").ok().required("_seq_no").asLong();
        node.post("/books/_forcemerge?max_num_segments=1", null).ok();
        await().atMost(Layouts.PATIENCE)
                .until(() -> Layouts.shards(cluster, NAME).getFirst().findValues("log_bytes").stream()
                        .allMatch(bytes -> bytes.asLong() == 0));
        String primary = primary();

        cluster.kill(primary);

        JsonNode after = cluster.nodeOtherThan(primary)
                .put("/books/_doc/newest", Map.of())
                .ok();
        assertThat(after.required("_seq_no").asLong()).isGreaterThan(highest);
        assertThat(after.required("_primary_term").asLong()).isEqualTo(2);
    }

    @Test
    void aDeadReplicaDoesNotKeepThePrimarysLog() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        Api primary = cluster.api(primary());
        primary.put("/books/_doc/1", Map.of()).ok();
        cluster.kill(replica());

        primary.put("/books/_doc/2", Map.of()).ok();
        primary.post("/books/_flush", null).ok();

        await().atMost(Layouts.PATIENCE)
                .until(() -> primaryCore().at("/size/log_bytes").asLong() == 0
                        && primaryCore().at("/size/documents").asLong() == 2);
    }

    @Test
    @Tag("long")
    void aRollingRestartFailsNoRequestAndNoStoppedNodeStillLeads() {
        try (Traffic traffic = new Traffic(cluster, NAME, 3, 1, 1)) {
            for (String node : cluster.nodeNames()) {
                traffic.clients().avoiding(node, () -> {
                    cluster.stop(node);
                    assertThat(Layouts.shards(cluster, NAME))
                            .extracting(Layouts::primaryOf)
                            .doesNotContain(node);
                    traffic.awaitProgress(3);
                    cluster.up();
                });
            }
        }
        Layouts.assertWhole(cluster, NAME, 3, 1);
    }

    private static JsonNode primaryCore() {
        return Layouts.coreOf(Layouts.shards(cluster, NAME).getFirst(), true);
    }

    private static void inflict(Damage damage, String node) {
        Path core = Layouts.coreFolder(cluster, NAME, node);
        try (Stream<Path> walk = Files.walk(core)) {
            for (Path file : walk.sorted(Comparator.reverseOrder()).toList()) {
                if (damage == Damage.FOLDER_LOST) {
                    Files.delete(file);
                } else if (damage == Damage.LOG_CORRUPT && file.toString().endsWith(".log")) {
                    try (RandomAccessFile log = new RandomAccessFile(file.toFile(), "rw")) {
                        log.writeBytes("damage");
                    }
                }
            }
        } catch (IOException failure) {
            throw new AssertionError(failure);
        }
    }

    @Test
    @Tag("long")
    void aVeryLargeDocumentDoesNotFollowItsPrimaryToTheNextCopy() {
        cluster.node(1).create(NAME, 1, 1, Map.of("text", "text"));
        String primary = primary();
        Api other = cluster.nodeOtherThan(primary);
        String distinctWords =
                IntStream.range(0, 600_000).mapToObj(Integer::toString).collect(Collectors.joining(" "));
        String bulk = "{\"index\":{}}\n{\"text\":\"%s\"}\n{\"index\":{}}\n{}\n".formatted(distinctWords);
        other.post("/books/_bulk", bulk).ok();

        cluster.freeze(primary);
        JsonNode items = other.post("/books/_bulk", bulk).ok().required("items");
        cluster.thaw(primary);

        assertThat(items.at("/0/index/error/reason").asString()).contains("not tried on another copy");
        assertThat(items.at("/1/index/status").asInt()).isEqualTo(201);
        Layouts.assertWhole(cluster, NAME, 1, 1);
    }
}
