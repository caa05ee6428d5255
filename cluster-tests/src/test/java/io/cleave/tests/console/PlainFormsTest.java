package io.cleave.tests.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The console's forms as a browser without JavaScript sends them. */
class PlainFormsTest {
    private static final LocalCluster CLUSTER = LocalCluster.shared();
    private static final Api API = CLUSTER.node(1);
    private static final HttpClient BROWSER = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .cookieHandler(new CookieManager())
            .build();

    private static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return BROWSER.send(request.header("Accept", "text/html").build(), HttpResponse.BodyHandlers.ofString());
    }

    private static HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(CLUSTER.admin().address().resolve(path));
    }

    private static HttpResponse<String> submit(String path, String fields) throws IOException, InterruptedException {
        String token = Pattern.compile("name=\"_csrf\" value=\"([^\"]+)\"")
                .matcher(send(request("/login")).body())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return send(request(path)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(fields + "&_csrf=" + token)));
    }

    @BeforeAll
    static void logIn() throws IOException, InterruptedException {
        API.put("/_security/role/plain", Map.of("cluster", List.of("monitor"))).ok();
        API.put("/_snapshot/plain", Map.of("type", "fs", "settings", Map.of("location", "plain")))
                .ok();
        submit("/login", "username=admin&password=" + URLEncoder.encode(LocalCluster.PASSWORD, UTF_8));
    }

    @AfterAll
    static void cleanUp() {
        List.of("/_security/user/plain", "/_security/role/plain", "/_snapshot/plain")
                .forEach(API::delete);
    }

    @ParameterizedTest
    @CsvSource({
        "/collections/delete, name=plain",
        "/nodes/remove, node=plain",
        "/operations/cancel, id=plain",
        "/backups/delete, repository=plain&backup=plain",
        "/backups/unregister, repository=plain",
        "/backups/register, repository=plain&type=fs&location=elsewhere",
        "/remotes/remove, name=plain",
        "/users/delete, name=plain",
        "/users/roles/delete, name=plain",
        "/users/roles/save, role=plain&change=true&cluster=&names=",
        "/users/keys/invalidate, id=plain&name=plain",
        "/rebalance/accept-loss, collection=plain&shard=0&empty=true",
        "/rebalance/adopt, without=",
        "/rebalance/merge, collection=plain&num_shards=1&dest_collection=other&replace=true"
    })
    void aDestructiveFormAsksFirst(String path, String fields) throws IOException, InterruptedException {
        HttpResponse<String> page = submit(path, fields);

        assertThat(page.statusCode()).isEqualTo(200);
        assertThat(page.body()).contains("name=\"_confirmed\"", "action=\"%s\"".formatted(path));
    }

    @Test
    void aCollectionIsDeletedOnlyOnceItsNameIsTyped() throws IOException, InterruptedException {
        API.create("plain-forms", 1, 0, Map.of());

        submit("/collections/delete", "name=plain-forms");
        submit("/collections/delete", "name=plain-forms&_confirmed=yes");
        API.get("/plain-forms").ok();

        submit("/collections/delete", "name=plain-forms&_confirmed=plain-forms");
        assertThat(API.get("/plain-forms").status()).isEqualTo(404);
    }

    @Test
    void settingAPasswordChangesNothingElse() throws IOException, InterruptedException {
        String user = "/_security/user/plain";
        API.put(
                        user,
                        Map.of(
                                "password",
                                "the first password",
                                "roles",
                                List.of("viewer", "plain"),
                                "enabled",
                                false,
                                "full_name",
                                "Plain",
                                "email",
                                "plain@example.com",
                                "metadata",
                                Map.of("team", 7)))
                .ok();
        var before = API.get(user).ok();

        submit("/users/save", "username=plain&password=another+person&roles=superuser");
        assertThat(submit("/users/save", "username=plain&change=true&password=the+second+password")
                        .statusCode())
                .isEqualTo(302);
        assertThat(API.get(user).ok()).isEqualTo(before);

        submit("/users/save", "username=plain&password=&change=true&noRoles=true");
        assertThat(API.get(user).ok().required("plain").required("roles")).isEmpty();
    }

    @Test
    void changingARemotesAddressKeepsWhetherItIsSkipped() throws IOException, InterruptedException {
        String remote = "name=plain&change=true&username=&password=&seeds=";
        submit("/remotes/save", remote + CLUSTER.node(2).address().getAuthority() + "&skip=true");
        submit("/remotes/save", remote + CLUSTER.node(3).address().getAuthority());
        var saved = API.get("/_remote/info").ok().required("plain");
        submit("/remotes/remove", "name=plain&_confirmed=yes");

        assertThat(saved.required("skip_unavailable").asBoolean()).isTrue();
        assertThat(API.get("/_remote/info").ok().has("plain")).isFalse();
    }

    @Test
    void aRefreshInAnotherTabLeavesAFormItsMessage() throws IOException, InterruptedException {
        submit("/collections/create", "name=UPPER&shards=&replicas=&mapping=&_back=/collections?filter=own");
        send(request("/collections?filter=own").header("X-Live-Refresh", "true"));

        assertThat(send(request("/collections?filter=own")).body()).contains("Invalid index name", "value=\"UPPER\"");
    }

    @Test
    void aPlanThatIsNotThePreviewedOneIsNotRun() throws IOException, InterruptedException {
        API.create("plain-plan", 1, 0, Map.of());
        String fields = "collection=plain-pla*&num_shards=2";
        String plan = Pattern.compile("name=\"plan\" value=\"([^\"]+)")
                .matcher(send(request("/rebalance/reshard?preview=true&" + fields))
                        .body())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        API.create("plain-plan-too", 1, 0, Map.of());

        assertThat(submit("/rebalance/reshard", fields + "&id=plain-plan&plan=" + URLEncoder.encode(plan, UTF_8))
                        .body())
                .contains("changed since the preview");
        API.delete("/plain-plan,plain-plan-too").ok();
    }

    @Test
    void nobodyUploadsWithoutASession() {
        assertThat(Client.anonymous(CLUSTER.admin())
                        .call("POST /upload", "--x--", "Content-Type", "multipart/form-data; boundary=x")
                        .status())
                .isEqualTo(401);
    }
}
