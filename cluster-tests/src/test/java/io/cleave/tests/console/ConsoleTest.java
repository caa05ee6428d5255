package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import tools.jackson.databind.json.JsonMapper;

/** Takes one cluster from empty through busy to unhealthy, in a browser, and keeps a picture of each page on the way. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
    private static final String SCRIPT =
            "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">";
    private static final List<String> PAGES = List.of(
            "",
            "collections",
            "nodes",
            "load",
            "search",
            "rebalance/reshard",
            "operations",
            "autopilot",
            "backups",
            "remotes",
            "users",
            "definitions",
            "request",
            "upload");

    @TempDir
    static Path backups;

    private static LocalCluster cluster;
    private static Api api;
    private static Browser browser;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(3, "--set", "nodes:cleave.backup.roots=" + backups);
        api = cluster.node(1);
        browser = new Browser(cluster.admin().address());
    }

    @AfterAll
    static void stop() {
        try (LocalCluster _ = cluster) {
            browser.close();
        }
    }

    @AfterEach
    void theBrowserHadNoComplaint() {
        assertThat(browser.complaints()).isEmpty();
        assertThat(browser.run("return document.compatMode")).isEqualTo("CSS1Compat");
    }

    private static void tour(String state) {
        for (String page : PAGES) {
            browser.open("/" + page).shoot(state + "-" + (page.isEmpty() ? "overview" : page.split("/", -1)[0]));
            assertThat(browser.texts("nav [aria-current]"))
                    .as("the page /%s, %s", page, state)
                    .isNotEmpty();
        }
    }

    private static void limitCopying(String rate) {
        api.put(
                        "/_cluster/settings",
                        Map.of("persistent", Collections.singletonMap("indices.recovery.max_bytes_per_sec", rate)))
                .ok();
    }

    private static int shardsOf(String collection) {
        return api.get("/%s/_settings".formatted(collection))
                .ok()
                .findValue("number_of_shards")
                .asInt();
    }

    @Test
    @Order(1)
    void logsInToAnEmptyCluster() {
        browser.logIn("admin", "wrong").awaitText("[role=alert]", "wrong").shoot("login");
        browser.logIn("admin", LocalCluster.PASSWORD).awaitText("h1", "Green").awaitText("main", "no collections yet");
        tour("empty");
        browser.open("/collections/show?name=missing")
                .awaitText("[role=alert]", "no collection [missing]")
                .shoot("empty-problem");
    }

    @Test
    @Order(2)
    void createsACollectionAndKeepsARefusedForm() {
        browser.open("/collections")
                .type("name", "logs")
                .type("shards", "2")
                .type("replicas", "1")
                .type("mapping", "{oops")
                .press("Create");
        browser.awaitText("[role=alert]", "not valid JSON");
        browser.type(
                        "mapping",
                        "{\"properties\":{\"level\":{\"type\":\"keyword\"},\"service\":{\"type\":\"keyword\"},\"time\":{\"type\":\"date\"}}}")
                .press("Create");

        browser.awaitText("h1", "logs").awaitText(".verdict", "Green");
        assertThat(shardsOf("logs")).isEqualTo(2);
    }

    @Test
    @Order(5)
    void previewsARemapAndRunsIt() {
        api.create("prices", 1, 0, Map.of("price", "keyword"));
        api.put("/prices/_doc/1", Map.of("price", "<b>free</b>")).ok();
        browser.open("/collections/show?name=prices").press("Remap");
        browser.type("mappings", "{\"properties\":{\"price\":{\"type\":\"long\"}}}")
                .press("Preview");
        browser.awaitText("[role=alert]", "[<b>free</b>] is not a number").shoot("remap-refused");
        browser.type("mappings", "{\"properties\":{\"price\":{\"type\":\"text\"}}}")
                .press("Preview");
        assertThat(browser.texts("#preview td"))
                .containsExactly("price", "{\"type\":\"keyword\"}", "{\"type\":\"text\"}");
        browser.shoot("remap-preview").press("Run").awaitText("main", "completed");
        assertThat(api.get("/prices/_count?q=price:free").ok().required("count").asInt())
                .isEqualTo(1);
        api.delete("/prices").ok();
    }

    @Test
    @Order(3)
    void searchesAndShowsAScriptAsText() {
        Random random = new Random(1);
        StringBuilder bulk = new StringBuilder();
        for (int line = 0; line < 12_000; line++) {
            bulk.append("{\"index\":{}}\n")
                    .append(JsonMapper.shared()
                            .writeValueAsString(new TreeMap<>(Map.of(
                                    "level", line % 10 == 0 ? "error" : "info",
                                    "service",
                                            List.of("cart", "checkout", "search")
                                                    .get(line % 3),
                                    "time",
                                            Instant.ofEpochSecond(1_700_000_000 + (long) random.nextGaussian(0, 9000))
                                                    .toString(),
                                    "message",
                                            "request %s took %d ms"
                                                    .formatted(
                                                            new BigInteger(600, random).toString(36),
                                                            random.nextInt(900))))))
                    .append('\n');
        }
        api.post("/logs/_bulk", bulk.toString()).ok();
        api.post("/logs/_doc?refresh=true", Map.of("level", SCRIPT, "message", "hostile " + SCRIPT, "<b>name", 1))
                .ok();

        browser.open("/search")
                .awaitText("#total", "12,001")
                .leaveBy(By.partialLinkText("error"))
                .awaitText("#total", "1,200");
        assertThat(browser.texts(".histogram rect")).hasSizeGreaterThan(30);
        browser.type("q", "AC/DC OR took")
                .press("Search")
                .awaitText("#total", "1,200")
                .awaitText("article mark", "took");
        browser.open("/search?sort=service&order=asc&facet=service&first=2023-11-14&last=2023-11-14")
                .shoot("busy-refined");
        assertThat(browser.texts("aside h3")).containsExactly("service");
        assertThat(browser.texts("article"))
                .isNotEmpty()
                .allMatch(text -> text.contains("cart") && text.contains("2023-11-14"));
        browser.open("/search")
                .type("q", "hostile")
                .press("Search")
                .awaitText("#total", "1 document")
                .shoot("busy-script");

        assertThat(browser.texts("article dd")).contains("hostile " + SCRIPT);
        assertThat(browser.texts("main script, main img, main b")).isEmpty();
        assertThat(browser.run("return document.title")).isEqualTo("Search · Cleave");
        browser.type("q", "level:(").press("Search").find("[role=alert]");
    }

    @Test
    @Order(4)
    void previewsRunsAndCancelsAReshard() {
        api.create("orders", 3, 1, Map.of());
        api.create("scratch", 3, 0, Map.of());
        browser.open("/collections")
                .pressInRow("logs", "Reshard")
                .type("num_shards", "0")
                .press("Preview")
                .awaitText("[role=alert]", "from 1 to 1024");
        browser.type("num_shards", "5")
                .press("Preview")
                .awaitText("#curl", "collection=logs&num_shards=5")
                .shoot("busy-preview");
        assertThat(browser.texts("#preview .range")).hasSize(2 + 5);
        assertThat(shardsOf("logs")).isEqualTo(2);

        // At this rate the new shards take minutes, so the operation is still building when it is cancelled.
        limitCopying("64kb");
        browser.type("reason", "a <i>trial</i>")
                .press("Run")
                .awaitText("#state", "running")
                .shoot("busy-operation");
        browser.open("/")
                .awaitText(".job", "Reshard logs")
                .shoot("busy-resharding")
                .leaveBy(By.className("job"));
        browser.press("Cancel the operation").shoot("busy-question").confirm().awaitText("#state", "cancelled");
        limitCopying(null);
        assertThat(shardsOf("logs")).isEqualTo(2);

        browser.open("/rebalance/reshard")
                .type("collection", "logs")
                .type("num_shards", "4")
                .press("Preview")
                .press("Run")
                .awaitText("#state", "completed");
        assertThat(shardsOf("logs")).isEqualTo(4);
        assertThat(api.count("logs")).isEqualTo(12_001);
        assertThat(browser.open("/operations").texts("tbody tr"))
                .anyMatch(row -> row.contains("cancelled")
                        && row.contains("to 5 shards")
                        && row.contains("admin")
                        && row.contains("a <i>trial</i>"));
        browser.open("/collections/show?name=logs").shoot("busy-collection");
    }

    @Test
    @Order(5)
    void backsUpRestoresAndDeletesOnlyWhenTold() {
        browser.open("/backups")
                .type("repository", "disk")
                .type("location", backups.toString())
                .press("Add the folder");
        browser.type("backup", "first")
                .type("collections", "logs")
                .press("Back up now")
                .awaitText("#list", "success");
        browser.press("Restore").type("suffix", "-again").shoot("busy-restore").press("Start the restore");
        api.awaitGreen("logs-again");
        assertThat(api.count("logs-again")).isEqualTo(12_001);

        browser.open("/collections/show?name=logs-again").press("Delete");
        browser.type("_confirmed", "logs").confirm().awaitText("[role=alert]", "not its name");
        api.get("/logs-again").ok();
        browser.type("_confirmed", "logs-again").confirm().awaitText("[role=status]", "Deleted");
        assertThat(api.get("/logs-again").status()).isEqualTo(404);
    }

    @Test
    @Order(6)
    void aUserSeesAndDoesOnlyWhatTheRolesAllow() {
        browser.open("/users")
                .reveal("Add a role")
                .type("role", "logs-reader")
                .type("names", "logs")
                .click("[value=read]")
                .press("Save the role");
        browser.reveal("Add a user")
                .type("username", "ann")
                .type("password", "her own password")
                .click("[name=roles][value=logs-reader]")
                .press("Save the user");
        browser.reveal("Create an API key")
                .type("key", "dashboard")
                .press("Create the key")
                .shoot("busy-key");
        Client.anonymous(api)
                .with(browser.find(".note pre").getText().replace("Authorization: ", ""))
                .call("GET /_cat/nodes?format=json")
                .ok();

        browser.logIn("ann", "her own password").awaitText("#total", "12,001").shoot("busy-reader");
        assertThat(browser.texts(".side nav a")).containsExactly("Search");
        browser.open("/account")
                .type("oldPassword", "not hers")
                .type("password", "her new password")
                .type("repeatedPassword", "her new password")
                .press("Change the password")
                .awaitText("[role=alert]", "is wrong")
                .shoot("busy-account");
        browser.type("oldPassword", "her own password")
                .type("password", "her new password")
                .type("repeatedPassword", "her new password")
                .press("Change the password");
        browser.logIn("ann", "her new password");
        browser.open("/search?index=orders").awaitText("[role=alert]", "lacks the privilege [read] on [orders]");
        browser.open("/users").awaitText("[role=alert]", "roles do not allow");
        api.put("/_security/user/ann/_disable", null).ok();
        browser.open("/nodes")
                .type("username", "admin")
                .type("password", LocalCluster.PASSWORD)
                .press("Log in")
                .awaitText("h1", "Nodes");
        browser.leaveBy(By.cssSelector(".who button")).awaitText("[role=status]", "logged out");
        browser.open("/nodes").find("[name=password]");

        browser.logIn("admin", LocalCluster.PASSWORD)
                .open("/autopilot")
                .run("document.querySelector('main [name=_csrf]').value = 'forged'");
        browser.press("Pause").awaitText("[role=alert]", "form has expired");
        browser.open("/autopilot").press("Pause").awaitText("h1", "paused").press("Turn on");
    }

    @Test
    @Order(7)
    void addsARemoteClusterAndSearchesIt() {
        browser.open("/remotes")
                .type("name", "self")
                .type("seeds", cluster.node(2).address().getAuthority());
        browser.type("username", "admin")
                .type("password", LocalCluster.PASSWORD)
                .press("Save");
        browser.open("/search?index=self:logs").awaitText("#total", "12,001").awaitText("article", "self:logs");
        browser.open("/remotes").awaitText("#list .green", "connected");

        assertThat(browser.run("return document.documentElement.outerHTML").toString())
                .doesNotContain(LocalCluster.PASSWORD);
    }

    @Test
    @Order(8)
    void drainsANode() {
        browser.open("/nodes")
                .pressInRow("node-3", "Drain")
                .shoot("busy-drain")
                .press("Run")
                .awaitText("#state", "completed");

        assertThat(api.get("/_cat/shards").text()).doesNotContain("node-3");
        browser.open("/nodes").awaitText("#node-node-3", "drained");
        tour("busy");
        browser.resize(420);
        tour("narrow");
        browser.resize(1280);
    }

    @Test
    @Order(9)
    void previewsAndLoadsAFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("my shops.csv"), "Name,Opened\nCafé <b>Blue,01/02/2024\nRed,03/04/2024\n");
        browser.open("/upload")
                .type("file", file.toString())
                .type("collection", "shops")
                .press("Preview")
                .awaitText("#report", "“Date format”");
        browser.type("date-format", "d/M/yyyy")
                .press("Preview")
                .awaitText("#report", "opened (date)")
                .awaitText("#report pre", "Café <b>Blue")
                .shoot("busy-upload");
        assertThat(api.get("/shops").status()).isEqualTo(404);

        browser.press("Load")
                .awaitText("[role=status]", "Loaded 2 records")
                .press("Search it")
                .awaitText("article", "2024-02-01");
        api.delete("/shops").ok();
    }

    @Test
    @Order(9)
    void changesACollectionAndItsDefinitions() {
        browser.open("/definitions?kind=POLICY")
                .type("name", "keep")
                .type("body", "{\"policy\": {\"phases\": {}}}")
                .press("Save");
        browser.type("name", "keep").type("body", "{}").press("Save").awaitText("[role=alert]", "called keep already");
        browser.press("Edit").shoot("busy-definition").press("Save").awaitText("[role=status]", "Saved keep");

        browser.open("/collections/show?name=orders")
                .type("field", "buyer.name")
                .press("Add the field")
                .awaitText("pre", "buyer");
        browser.type("alias", "sales").press("Add the alias");
        browser.type("cap", "20gb")
                .click("[name=policy] option:last-child")
                .press("Save the settings")
                .confirm()
                .shoot("busy-changed");
        assertThat(api.get("/sales/_settings").text()).contains("20gb", "keep");

        browser.open("/request")
                .type("path", "sales/_count?q=buyer.name:\"a b\"")
                .press("Send")
                .awaitText("#answer", "\"count\"")
                .shoot("busy-request");

        browser.open("/backups")
                .reveal("Schedule backups")
                .type("policy", "nightly")
                .type("only", "orders")
                .press("Add the schedule")
                .press("Run now");
        browser.awaitText("#list", "nightly-").shoot("busy-schedule");

        browser.open("/users?role=logs-reader").shoot("busy-role");
        assertThat(browser.run("return document.querySelector('#role [value=read]').checked"))
                .isEqualTo(true);
        browser.open("/users?user=ann").find("#user [value=logs-reader]:checked");
        api.delete("/_security/role/logs-reader").ok();
        assertThat(api.get("/_security/user/ann").text()).doesNotContain("logs-reader");

        browser.open("/rebalance/replace?source_node=node-1&preview=true").awaitText("[role=alert]", "use Drain");
    }

    @Test
    @Order(10)
    void showsWhatIsWrongAsItHappens() {
        browser.open("/");
        cluster.kill("node-2");

        browser.awaitText("h1", "Red").awaitText(".reasons", "node-2 is down");
        assertThat(browser.texts(".grid tbody th > :first-child")).startsWith("scratch");
        tour("unhealthy");
        browser.open("/search?index=scratch").awaitText("[role=alert]", "no copy that can serve");
        browser.open("/collections/show?name=logs")
                .shoot("unhealthy-collection")
                .press("Shard 0")
                .awaitText("table", "drained_node")
                .shoot("unhealthy-explain");
        browser.open("/nodes").pressInRow("node-3", "Put back").awaitText("#node-node-3", "live");
        browser.pressInRow("node-2", "Remove").confirm().find("[role=alert]");
        browser.open("/remotes").pressInRow("self", "Remove").confirm().awaitText("#list", "There are none");
        Awaitility.await()
                .untilAsserted(() -> assertThat(
                                cluster.admin().get("/actuator/prometheus").text())
                        .containsPattern("cleave_failovers_total [1-9]")
                        .containsPattern("cleave_shards_unavailable [1-9]")
                        .contains("cleave_operations_ended_seconds_count{state=\"cancelled\"} 1"));
    }
}
