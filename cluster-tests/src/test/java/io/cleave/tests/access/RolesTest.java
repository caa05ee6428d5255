package io.cleave.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Rights hold wherever in a request a name can stand. */
class RolesTest {
    private static final String FORBIDDEN = "forbidden_exception";

    private static Api admin;
    private static Client reader;
    private static Client writer;
    private static Client tenant;

    @BeforeAll
    static void fill() {
        admin = LocalCluster.shared().node(1);
        for (String name : List.of("roles-open", "roles-secret")) {
            admin.create(name, 2, 0, Map.of("tenant", "keyword"));
            admin.put("/%s/_doc/a".formatted(name), Map.of("tenant", "acme")).ok();
            admin.put("/%s/_doc/b?refresh=true".formatted(name), Map.of("tenant", "bolt"))
                    .ok();
        }
        admin.put("/roles-secret/_alias/roles-acme", "{\"filter\":{\"term\":{\"tenant\":\"acme\"}}}")
                .ok();
        admin.put("/roles-secret/_alias/roles-whole", null).ok();
        // Made through one node and used through another.
        Api other = LocalCluster.shared().node(2);
        reader = Client.create(admin, "roles-reader", Client.granting("read", "roles-open*"))
                .at(other);
        writer = Client.create(admin, "roles-writer", Client.granting("all", "roles-open*", "roles-own*"))
                .at(other);
        tenant = Client.create(admin, "roles-tenant", Client.granting("all", "roles-acme"))
                .at(other);
    }

    private static List<String> hits(JsonNode answer) {
        return answer.at("/hits/hits")
                .valueStream()
                .map(hit -> hit.get("_index").asString() + "/" + hit.get("_id").asString())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"roles-secret", "roles-whole", "roles-acme", "roles-open,roles-secret", "roles-missing"})
    void aNameOutsideTheRoleIsRefusedWhetherOrNotItExists(String name) {
        for (String path : List.of("_search", "_count", "_doc/a", "_source/a", "_mapping", "_stats")) {
            if (!name.contains(",") || !path.contains("/")) {
                reader.call("GET /%s/%s".formatted(name, path)).refused(403, FORBIDDEN);
            }
        }
        reader.call("POST /%s/_pit?keep_alive=1m".formatted(name)).refused(403, FORBIDDEN);
    }

    @Test
    void aPatternMeansWhatTheCallerMayRead() {
        for (String path : List.of("/_search", "/roles-*/_search", "/_all/_search")) {
            assertThat(hits(reader.call("GET " + path).ok())).containsExactlyInAnyOrder("roles-open/a", "roles-open/b");
            assertThat(hits(tenant.call("GET " + path).ok())).containsExactly("roles-secret/a");
        }
        assertThat(reader.call("GET /_cat/indices?h=index").text().strip()).isEqualTo("roles-open");
    }

    @Test
    void eachPartOfARequestForManyIsJudgedAlone() {
        JsonNode got = reader.call(
                        "POST /_mget",
                        "{'docs':[{'_index':'roles-secret','_id':'a'},{'_index':'roles-open','_id':'a'},{'_index':'roles-whole','_id':'a'}]}")
                .ok();
        assertThat(got.get("docs")
                        .valueStream()
                        .map(doc -> doc.at("/error/type").asString("")))
                .containsExactly(FORBIDDEN, "", FORBIDDEN);

        JsonNode searched = reader.call("POST /_msearch", "{'index':'roles-secret'}\n{}\n{'index':'roles-open'}\n{}\n")
                .ok();
        assertThat(searched.get("responses")
                        .valueStream()
                        .map(one -> one.get("status").asInt()))
                .containsExactly(403, 200);

        JsonNode written = writer.call("POST /roles-own/_bulk", """
                {'delete':{'_index':'roles-secret','_id':'b'}}
                {'index':{'_index':'roles-unmade'}}
                {}
                {'index':{}}
                {}
                """).ok();
        assertThat(written.get("items").findValues("status").stream().map(JsonNode::asInt))
                .containsExactly(403, 403, 201);
        assertThat(admin.get("/roles-unmade").status()).isEqualTo(404);
    }

    @Test
    void aFilteredAliasReachesNothingOutsideItsFilter() {
        assertThat(tenant.call("GET /roles-acme/_doc/a")
                        .ok()
                        .at("/_source/tenant")
                        .asString())
                .isEqualTo("acme");
        for (String path : List.of("_doc/b", "_doc/b?realtime=false", "_doc/b?version=99", "_source/b")) {
            assertThat(tenant.call("GET /roles-acme/" + path).status()).as(path).isEqualTo(404);
        }
        assertThat(tenant.call("POST /roles-acme/_mget", "{'ids':['b','a']}").text())
                .contains("acme\"}")
                .doesNotContain("bolt");
        tenant.call("DELETE /roles-acme/_doc/b").refused(403, FORBIDDEN);
        tenant.call("PUT /roles-acme/_doc/b", "{}").refused(403, FORBIDDEN);
        tenant.call("POST /roles-acme/_update/b?_source=true", "{'doc':{}}").refused(403, FORBIDDEN);
        tenant.call("GET /roles-acme/_stats").refused(403, FORBIDDEN);
        tenant.call("PUT /roles-acme/_settings", "{'number_of_replicas':1}").refused(403, FORBIDDEN);

        String everyTerm = "'aggs':{'all':{'terms':{'field':'tenant','min_doc_count':0}}}";
        tenant.call("POST /roles-acme/_search", "{%s}".formatted(everyTerm)).refused(403, FORBIDDEN);
        String pit = tenant.call("POST /roles-acme/_pit?keep_alive=1m")
                .ok()
                .get("id")
                .asString();
        assertThat(hits(tenant.call("POST /_search", "{'pit':{'id':'%s'}}".formatted(pit))
                        .ok()))
                .containsExactly("roles-secret/a");
        tenant.call("POST /_search", "{'pit':{'id':'%s'},%s}".formatted(pit, everyTerm))
                .refused(403, FORBIDDEN);
    }

    @Test
    void aGetThroughAFilterSeesTheLastWrite() {
        admin.put(
                        "/roles-fresh",
                        "{\"settings\":{\"refresh_interval\":-1},\"aliases\":{\"roles-mine\":{\"filter\":{\"match_all\":{}}}}}")
                .ok();
        Client owner = Client.create(admin, "roles-fresh", Client.granting("read", "roles-mine"));
        admin.put("/roles-fresh/_doc/1", Map.of("n", 1)).ok();

        assertThat(owner.call("GET /roles-mine/_doc/1").ok().at("/_source/n").asInt())
                .isEqualTo(1);
    }

    @Test
    void scrollsAndPointsInTimeAreTheirOpenersAlone() {
        String scroll = tenant.call("POST /roles-acme/_search?scroll=1m")
                .ok()
                .get("_scroll_id")
                .asString();
        String pit = tenant.call("POST /roles-acme/_pit?keep_alive=1m")
                .ok()
                .get("id")
                .asString();

        assertThat(reader.call("GET /_search/scroll/" + scroll).text()).contains("another user");
        assertThat(reader.call("DELETE /_search/scroll/" + scroll).text()).contains("another user");
        assertThat(reader.call("POST /_search", "{'pit':{'id':'%s'}}".formatted(pit))
                        .text())
                .contains("another user");
        reader.call("DELETE /_search/scroll/_all").refused(403, FORBIDDEN);
        tenant.at(admin).call("GET /_search/scroll/" + scroll).ok();
    }

    @Test
    void aReindexNeedsBothEndsAlsoInTheBackground() {
        String copy = "{'source':{'index':'%s'},'dest':{'index':'%s'}}";
        writer.call("POST /_reindex", copy.formatted("roles-secret", "roles-own-copy"))
                .refused(403, FORBIDDEN);

        String task = writer.call(
                        "POST /_reindex?wait_for_completion=false", copy.formatted("roles-open", "roles-foreign"))
                .ok()
                .get("task")
                .asString();

        assertThat(writer.call("GET /_tasks/%s?wait_for_completion=true".formatted(task))
                        .text())
                .contains(FORBIDDEN);
        assertThat(admin.get("/roles-foreign").status()).isEqualTo(404);
        assertThat(reader.call("GET /_tasks/" + task).status()).isEqualTo(404);
    }

    @Test
    void aWriteByQueryWorksThroughAnAlias() {
        admin.put("/roles-behind", "{\"aliases\":{\"roles-own-alias\":{}}}").ok();
        writer.call("PUT /roles-own-alias/_doc/1?refresh=true", "{}").ok();
        String everything = "{'query':{'match_all':{}}}";

        assertThat(writer.call("POST /roles-own-alias/_delete_by_query", everything)
                        .ok()
                        .get("deleted")
                        .asInt())
                .isEqualTo(1);
    }

    @Test
    void aWriteThroughAFilteredAliasStaysWithinIt() {
        admin.create("roles-shared", 2, 0, Map.of("tenant", "keyword"));
        admin.put(
                        "/roles-shared/_alias/roles-part",
                        Map.of(
                                "filter",
                                Map.of(
                                        "bool",
                                        Map.of(
                                                "filter",
                                                Map.of("term", Map.of("tenant", "acme")),
                                                "must_not",
                                                Map.of("term", Map.of("archived", true))))))
                .ok();
        admin.put("/roles-shared/_doc/theirs", Map.of("tenant", "bolt")).ok();
        Client user = Client.create(admin, "roles-confined", Client.granting("all", "roles-part"));

        JsonNode items = user.call("POST /roles-part/_bulk?refresh", """
                {'index':{'_id':'own'}}
                {'tenant':'acme'}
                {'update':{'_id':'own'}}
                {'doc':{'paid':true}}
                {'index':{}}
                {'tenant':'acme'}
                {'index':{}}
                {'tenant':'bolt'}
                {'update':{'_id':'own'}}
                {'doc':{'tenant':'bolt'}}
                {'update':{'_id':'own'}}
                {'script':'ctx._source.tenant = 7'}
                {'index':{'_id':'theirs'}}
                {'tenant':'acme'}
                {'update':{'_id':'theirs'}}
                {'doc':{'tenant':'bolt'}}
                {'delete':{'_id':'theirs'}}
                {'delete':{'_index':'roles-shared','_id':'theirs'}}
                {'update':{'_id':'new'}}
                {'doc':{},'upsert':{'tenant':'bolt'}}
                {'index':{}}
                {'tenant':'acme','archived':true}
                """).ok().required("items");

        assertThat(items.findValues("status"))
                .as("%s", items)
                .extracting(JsonNode::asInt)
                .containsExactly(201, 200, 201, 403, 403, 403, 403, 403, 403, 403, 403, 403);
        assertThat(user.call("POST /roles-part/_delete_by_query?refresh", "{'query':{'match_all':{}}}")
                        .ok()
                        .required("deleted")
                        .asInt())
                .isEqualTo(2);
        assertThat(hits(admin.get("/roles-shared/_search").ok())).containsExactly("roles-shared/theirs");
        admin.delete("/roles-shared").ok();
    }

    @Test
    void aRolesWriteRateIsKept() throws Exception {
        Client user = Client.create(
                admin,
                "roles-slow",
                "{\"indices\":[{\"names\":[\"roles-slow\"],\"privileges\":[\"all\"]}],\"limits\":{\"writes_per_second\":1}}");
        user.call("POST /roles-slow/_bulk", "{'index':{}}\n{}\n".repeat(500)).ok();

        HttpResponse<String> refused = user.http()
                .send(
                        HttpRequest.newBuilder(user.address().resolve("/roles-slow/_doc/1"))
                                .header("Authorization", user.authorization())
                                .DELETE()
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.body()).contains("[writes_per_second]");
        assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(200L, 500L);
        user.call("GET /roles-slow/_count").ok();
        admin.delete("/roles-slow").ok();
    }

    @Test
    void aRemoteNameNeedsAPatternOfItsOwnAndTheStoredUsersRights() {
        String seed = admin.address().getAuthority();
        admin.put(
                        "/_cluster/settings",
                        Map.of(
                                "persistent",
                                Map.of(
                                        "cluster.remote.roles.seeds",
                                        List.of(seed),
                                        "cluster.remote.roles.credentials",
                                        "roles-tenant:" + Client.PASSWORD,
                                        "cluster.remote.roles.skip_unavailable",
                                        false)))
                .ok();
        try {
            Client traveller = Client.create(admin, "roles-traveller", Client.granting("read", "roles:roles-*"));

            reader.call("GET /roles:roles-open/_search").refused(403, FORBIDDEN);
            traveller.call("GET /roles:*/_search").refused(403, FORBIDDEN);
            traveller.call("GET /roles-open/_search").refused(403, FORBIDDEN);
            assertThat(traveller.call("GET /roles:roles-secret/_search").text()).contains(FORBIDDEN);
            assertThat(hits(traveller.call("GET /roles:roles-*/_search").ok())).containsExactly("roles:roles-secret/a");
        } finally {
            admin.put("/_cluster/settings", "{\"persistent\":{\"cluster.remote.roles.*\":null}}")
                    .ok();
        }
    }

    @Test
    void managingAPatternGivesNoSayOverOtherNames() {
        writer.call("PUT /roles-own-made").ok();
        writer.call("PUT /roles-other").refused(403, FORBIDDEN);
        writer.call("PUT /roles-own-aliased", "{'aliases':{'roles-whole':{}}}").refused(403, FORBIDDEN);
        writer.call("DELETE /roles-secret").refused(403, FORBIDDEN);
        writer.call("DELETE /roles-own-made").ok();
    }

    @Test
    void aKeyIsNarrowedByItsDescriptorsAndEndsWithItsOwner() {
        Client owner = Client.create(admin, "roles-keys", Client.granting("read", "roles-open", "roles-secret"));
        JsonNode made = owner.call(
                        "POST /_security/api_key",
                        "{'name':'job','role_descriptors':{'r':%s}}".formatted(Client.granting("all", "roles-open")))
                .ok();
        Client key = owner.with("ApiKey " + made.get("encoded").asString());

        key.call("GET /roles-open/_search").ok();
        key.call("GET /roles-secret/_search").refused(403, FORBIDDEN);
        key.call("DELETE /roles-open/_doc/a").refused(403, FORBIDDEN);
        key.call("POST /_security/api_key", "{'name':'heir'}").refused(403, FORBIDDEN);
        key.call("POST /_security/user/_password", "{'password':'taken over'}").refused(403, FORBIDDEN);
        assertThat(reader.call("GET /_security/api_key").ok().get("api_keys")).isEmpty();
        assertThat(admin.get("/_security/api_key").text()
                        + admin.get("/_security/user").text())
                .contains("job", "roles-keys")
                .doesNotContain(made.get("api_key").asString(), "hash", "pbkdf2");

        owner.call("POST /_security/user/roles-reader/_password", "{'password':'taken over'}")
                .refused(403, FORBIDDEN);
        owner.call("POST /_security/user/_password", "{'password':'a new password'}")
                .ok();
        owner.call("GET /").refused(401, "security_exception");
        owner.as("roles-keys", "a new password").call("GET /").ok();
        admin.delete("/_security/user/roles-keys").ok();
        key.at(LocalCluster.shared().node(3)).call("GET /").refused(401, "security_exception");
    }

    @Test
    void whatARoleCannotHoldIsRefusedByName() {
        assertThat(admin.put(
                                "/_security/role/roles-bad",
                                "{\"indices\":[{\"names\":[\"a\"],\"privileges\":[\"read\"],\"query\":{}}]}")
                        .text())
                .contains("does not support [query]");
        assertThat(admin.put("/_security/role/roles-bad", Client.granting("delete", "a"))
                        .text())
                .contains("[delete] is not supported");
        assertThat(admin.put("/_security/user/roles-bad", "{\"password\": hunter2222}")
                        .text())
                .doesNotContain("hunter");
        assertThat(admin.delete("/_security/user/admin").status()).isEqualTo(400);
    }
}
