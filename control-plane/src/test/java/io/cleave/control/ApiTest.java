package io.cleave.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.ControlPlane.Reply;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What users and nodes see over HTTP, of one control plane on its embedded database. */
class ApiTest {
    private static final String RESHARD = "action=REBALANCE&scaling_strategy=AUTO_SHARD&";

    private static ControlPlane api;
    private static LiveNodes nodes;

    @BeforeAll
    static void start(@TempDir Path folder) {
        api = new ControlPlane(folder, "").awaitReady();
        nodes = new LiveNodes(api, 3);
        nodes.create("fixed", 1, 2);
    }

    @AfterAll
    static void stop() {
        nodes.close();
        api.close();
    }

    private static String state(String id) {
        return api.admin("action=REQUESTSTATUS&requestid=" + id)
                .json()
                .at("/status/state")
                .asString();
    }

    @Test
    void aBlockingReshardAnswersInSolrsFormOnceTheShardsServe() {
        nodes.create("books", 2, 1);

        JsonNode answer = api.send(
                        api.asAdmin("/solr/admin/collections")
                                .header("Content-Type", "application/x-www-form-urlencoded")
                                .POST(
                                        HttpRequest.BodyPublishers.ofString(
                                                "action=rebalance&scaling_strategy=auto_shard&collection=books&num_shards=4&allocation_strategy=AZ_aware&wt=json")))
                .json();

        assertThat(answer.at("/responseHeader/status").asInt()).isZero();
        assertThat(answer.at("/responseHeader/QTime").isNumber()).isTrue();
        assertThat(answer.at("/operation/state").asString()).isEqualTo("completed");
        assertThat(answer.at("/operation/tasks/0/settling/cores").asInt()).isEqualTo(8);
        assertThat(api.topology().named("books").shards()).hasSize(4);
        assertThat(api.topology().named("books").definition().settings()).containsValue("az_aware");
        await().untilAsserted(() -> assertThat(nodes.topology()).isEqualTo(api.topology()));
    }

    @Test
    void anAsyncOperationIsStoredOnceFollowedAndCancelled() {
        nodes.create("slow", 1, 0);
        assertThat(state("job")).isEqualTo("notfound");
        nodes.stall(true);
        try {
            api.admin(RESHARD + "collection=slow&num_shards=2&async=job");
            assertThat(api.admin(RESHARD + "collection=slow&num_shards=9&async=job")
                            .status())
                    .isEqualTo(200);
            assertThat(state("job")).isEqualTo("running");
            assertThat(api.topology().named("slow").others()).hasSize(2);

            api.admin("action=CANCEL&requestid=job");
        } finally {
            nodes.stall(false);
        }

        assertThat(state("job")).isEqualTo("cancelled");
        assertThat(api.topology().named("slow").shards()).hasSize(1);
        assertThat(api.admin("action=OPERATIONS&state=cancelled")
                        .json()
                        .at("/operations/0/id")
                        .asString())
                .isEqualTo("job");
    }

    @Test
    void aDryRunChangesNothingAndShowsWhatTheRealRunDoes() {
        nodes.create("logs-1", 3, 0);
        nodes.create("logs-2", 3, 0);
        String replace =
                "action=REBALANCE&scaling_strategy=REPLACE&collection=logs-*&source_node=n0&dest_node=127.0.0.1:2";
        Topology before = api.topology();

        JsonNode plan = api.admin(replace + "&dry_run=true").json().get("plan");
        assertThat(api.topology()).isEqualTo(before);
        assertThat(plan.get("bytes_to_send").asInt()).isEqualTo(2000);
        assertThat(plan.at("/peak_disk_bytes/n1").asInt()).isEqualTo(2000);

        assertThat(api.admin(replace).status()).isEqualTo(200);
        assertThat(api.topology().named("logs-2").owners())
                .extracting(Shard::primary)
                .isEqualTo(plan.at("/collections/1/after").findValuesAsString("primary"))
                .doesNotContain("n0");
    }

    @Test
    void runsASubmittedListOfMoves() {
        nodes.create("listed", 1, 0);
        String from = api.topology().named("listed").owners().getFirst().primary();
        List<String> others =
                Stream.of("n0", "n1", "n2").filter(node -> !node.equals(from)).toList();

        Reply reply = api.admin("action=MOVEREPLICA&moves=listed/0/%1$s/%2$s,listed/0/%2$s/%3$s"
                .formatted(from, others.get(0), others.get(1)));

        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
        assertThat(api.topology().named("listed").owners().getFirst().copies()).containsExactly(others.get(1));
    }

    @Test
    void theSameCountCompletesWithoutAChange() {
        long version = api.topology().version();

        assertThat(api.admin(RESHARD + "collection=fixed&size_cap=1G")
                        .json()
                        .at("/operation/state")
                        .asString())
                .isEqualTo("completed");
        assertThat(api.topology().version()).isEqualTo(version);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            collection=fixed                                                                     | 400 | [action] is required
            action=EXPLODE                                                                       | 400 | not [EXPLODE]
            action=LIST&action=LIST                                                              | 400 | more than once
            action=CANCEL&requestid=none                                                         | 404 | [none]
            action=DELETENODE&node=n9                                                            | 404 | [n9]
            action=MOVEREPLICA&collection=fixed&shard=7&source_node=n0                           | 404 | no shard 7
            action=MOVEREPLICA&moves=fixed/0/n0/n1                                               | 400 | [one_copy_per_node]
            action=MOVEREPLICA&moves=fixed                                                       | 400 | COLLECTION/SHARD/FROM/TO
            ~AUTO_SHARD&collection=fixed                                                         | 400 | [num_shards]
            ~AUTO_SHARD&collection=fixed&num_shards=0                                            | 400 | from 1 to 1024
            ~AUTO_SHARD&collection=fixed&num_shards=1025                                         | 400 | from 1 to 1024
            ~AUTO_SHARD&collection=fixed&num_shards=two                                          | 400 | not [two]
            ~AUTO_SHARD&collection=fixed&size_cap=big                                            | 400 | [size_cap]
            ~AUTO_SHARD&collection=fixed&num_shards=2&shards=3                                   | 400 | [shards]
            ~AUTO_SHARD&collection=fixed&num_shards=2&async=a%20b                                | 400 | [async]
            ~AUTO_SHARD&collection=fixed,nothing&num_shards=2                                    | 404 | [nothing]
            ~AUTO_SHARD&collection=fixed&num_shards=2&allocation_strategy=unused                 | 400 | [unused_node]
            ~SMART_MERGE_DISTRIBUTED&collection=fixed&num_shards=1&dest_collection=fixed         | 400 | displace the source
            ~SMART_MERGE_DISTRIBUTED&collection=fixed&num_shards=1&num_replicas=1                | 400 | [num_replicas]
            ~REPLACE&source_node=n0                                                              | 400 | [one_copy_per_node]
            ~REDISTRIBUTE&min_cores_per_node=3&max_cores_per_node=2                              | 400 | [min_cores_per_node]
            ~SMART_MERGE_DISTRIBUTED&collection=fixed&num_shards=2                               | 400 | a merge cannot add
            ~SMART_MERGE_DISTRIBUTED&collection=fixed&num_shards=1&dest_collection=Upper         | 400 | [dest_collection]
            """)
    void aBadRequestIsRefusedByNameAndChangesNothing(String query, int status, String named) {
        Topology before = api.topology();

        Reply reply = api.admin(query.replace("~", "action=REBALANCE&scaling_strategy="));

        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.error()).contains(named);
        assertThat(api.topology()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({
        "Sec-Fetch-Site,cross-site,403",
        "Sec-Fetch-Site,same-site,403",
        "Sec-Fetch-Site,same-origin,200",
        "Sec-Fetch-Site,none,200",
        "Origin,https://example.org,403",
        "Origin,null,403",
        "Referer,http://example.org/page,403"
    })
    void aRequestThatAnotherSiteCausedIsRefused(String header, String value, int status) {
        assertThat(api.send(api.asAdmin("/admin/collections?action=LIST").header(header, value))
                        .status())
                .isEqualTo(status);
    }

    @Test
    void onlyTheProbesAreOpenAndEachSecretOpensOnlyItsOwnDoor() {
        assertThat(api.send(api.request("/actuator/health/liveness")).status()).isEqualTo(200);
        for (String path : List.of("/", "/admin/collections?action=LIST", "/actuator/health", "/actuator/prometheus")) {
            assertThat(api.send(api.request(path)).status()).as(path).isEqualTo(401);
            assertThat(api.send(api.request(path).header("Authorization", "Basic YWRtaW46d3Jvbmc="))
                            .status())
                    .as(path)
                    .isEqualTo(401);
            assertThat(api.send(api.request(path).header("Authorization", "Bearer " + ControlPlane.SECRET))
                            .status())
                    .as(path)
                    .isEqualTo(401);
            assertThat(api.send(api.asAdmin(path)).status()).as(path).isEqualTo(200);
        }
        assertThat(api.send(api.asAdmin(ControlProtocol.EDIT_PATH).POST(HttpRequest.BodyPublishers.noBody()))
                        .status())
                .isEqualTo(401);
    }

    @Test
    void editsCommitTogetherOrNotAtAllAndMayBeRepeated() {
        Edit entry = new Edit.PutEntry("template/half", Map.of());
        Edit again = new Edit.CreateCollection("fixed", "fixed", 1, Fixtures.definition(2, Map.of()));

        assertThat(api.edit(entry, new Edit.CreateCollection("other-id", "fixed", 1, Fixtures.definition(0, Map.of())))
                        .text())
                .contains("RESOURCE_ALREADY_EXISTS");
        assertThat(api.edit(entry, new Edit.Redefine("fixed", new Definition(5, 0, Map.of(), Map.of(), Map.of())))
                        .text())
                .contains("CONCURRENT_EDIT");
        assertThat(api.edit(
                                entry,
                                new Edit.PutEntry(
                                        ClusterSettings.ENTRY, Map.of("cluster.routing.rebalance.enable", "some")))
                        .text())
                .contains("not [some]");
        assertThat(api.topology().entries()).doesNotContainKey("template/half");
        long version = api.topology().version();
        assertThat(api.edit(again).json().get("version").asLong()).isEqualTo(version);
    }

    @Test
    void aNodeOfAnotherClusterIsRefused() {
        assertThat(api.asNode(ControlProtocol.WATCH_PATH, new Watch("elsewhere", 1, "elsewhere"))
                        .text())
                .contains("belongs to cluster elsewhere");
    }

    @Test
    void theConsoleShowsNamesAsText() {
        nodes.create("<b>bold", 1, 0);

        assertThat(api.send(api.asAdmin("/")).text())
                .contains("&lt;b&gt;bold", "n2", "Primary of shard 0")
                .doesNotContain("<b>");
    }
}
