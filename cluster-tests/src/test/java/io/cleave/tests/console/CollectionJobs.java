package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.topology.RateLimit;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import tools.jackson.databind.json.JsonMapper;

/** From an empty cluster to collections that are filled, searched and reshaped. */
abstract class CollectionJobs extends Chapter {
    private static final String SCRIPT =
            "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">";

    CollectionJobs(Site site) {
        super(site);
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
    void sortsAndNarrowsASearchAndGoesBack() {
        browser.open("/search?index=logs")
                .reveal("Order, dates and facets")
                .choose("sort", "service")
                .choose("order", "Lowest first")
                .typeDate("first", LocalDate.of(2023, 11, 14))
                .typeDate("last", LocalDate.of(2023, 11, 14))
                .tick("[name=facet][value=service]")
                .press("Search")
                .shoot("busy-refined");
        assertThat(browser.texts("aside h3")).containsExactly("service");
        assertThat(browser.texts("article"))
                .isNotEmpty()
                .allMatch(text -> text.contains("cart") && text.contains("2023-11-14"));

        String found =
                browser.leaveBy(By.partialLinkText("checkout")).find("#total").getText();
        browser.type("q", "nothing-has-this").press("Search").awaitText("main", "No document matches");
        browser.back().awaitText("#total", found).awaitText(".pill", "service=checkout");
    }

    @Test
    @Order(5)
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
        api.limitRate(RateLimit.COPYING, "64kb");
        browser.type("reason", "a <i>trial</i>")
                .press("Run")
                .awaitText("#state", "running")
                .shoot("busy-operation");
        browser.open("/")
                .awaitText(".job", "Reshard logs")
                .shoot("busy-resharding")
                .leaveBy(By.className("job"));
        browser.press("Cancel the operation").shoot("busy-question").confirm().awaitText("#state", "cancelled");
        api.limitRate(RateLimit.COPYING, null);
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
        assertThat(browser.texts("main")).noneMatch(text -> text.contains("0%"));
        browser.open("/collections/show?name=logs").shoot("busy-collection");
    }

    @Test
    @Order(6)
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
    @Order(7)
    void previewsAndLoadsAFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("my shops.csv"), "Name,Opened\nCafé <b>Blue,01/02/2024\nRed,03/04/2024\n");
        browser.open("/upload")
                .chooseFile(file)
                .type("collection", "shops")
                .press("Preview")
                .awaitText("#report", "“Date format”");
        browser.type("date-format", "d/M/yyyy")
                .press("Preview")
                .awaitText("#report", "opened (date)")
                .awaitText("#report pre", "Café <b>Blue")
                .shoot("busy-file");
        assertThat(api.get("/shops").status()).isEqualTo(404);

        browser.press("Load")
                .awaitText("[role=status]", "Loaded 2 records")
                .press("Search it")
                .awaitText("article", "2024-02-01");
        api.delete("/shops").ok();
    }

    @Test
    @Order(8)
    void loadsOnlyTheFileThatThisTabChose(@TempDir Path folder) throws IOException {
        Path hats = Files.writeString(folder.resolve("hats.json"), "[{\"Größe\": \"M\"}]");
        browser.open("/upload")
                .chooseFile(hats)
                .type("collection", "hats")
                .type("id", "Größe")
                .press("Preview");
        Path socks = Files.writeString(folder.resolve("socks.json"), "[{\"Größe\": \"43\"}]");
        browser.inAnotherTab(() -> browser.open("/upload")
                .chooseFile(socks)
                .type("collection", "socks")
                .press("Preview"));

        browser.press("Load").awaitText("[role=alert]", "chosen socks.json since");
        assertThat(api.get("/hats").status()).isEqualTo(404);
        browser.chooseFile(hats).press("Preview").press("Load").awaitText("[role=status]", "Loaded 1 record");
        api.get("/hats/_doc/M").ok();
        api.delete("/hats").ok();
    }
}
