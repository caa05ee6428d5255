package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What a hurried or curious user does, and what the console must not make of it. */
abstract class Mistakes extends Chapter {

    Mistakes(Site site) {
        super(site);
    }

    @Test
    @Order(1)
    void aRefusedFormOutlastsTheLiveRefresh() {
        browser.open("/collections")
                .reveal("Create a collection")
                .type("name", "UPPER")
                .press("Create")
                .type("shards", "7");
        browser.awaitRefresh().awaitText("[role=alert]", "UPPER");

        assertThat(browser.find("[name=name]").getDomProperty("value")).isEqualTo("UPPER");
        assertThat(browser.run("return document.activeElement.name + document.activeElement.value"))
                .isEqualTo("shards7");
    }

    @Test
    @Order(2)
    void addingUnderATakenNameReplacesNothingAndKeepsTheTicks() {
        String before = api.get("/_security/user/ann").text()
                + api.get("/_snapshot").text()
                + api.get("/_security/role").text();

        browser.open("/users")
                .reveal("Add a user")
                .type("username", "ann")
                .type("password", "another person's")
                .tick("[name=roles][value=superuser]")
                .press("Save the user");
        browser.awaitText("[role=alert]", "called ann already").find("[name=roles][value=superuser]:checked");
        browser.open("/users")
                .reveal("Add a role")
                .type("role", "viewer")
                .press("Save the role")
                .awaitText("[role=alert]", "called viewer already");
        browser.open("/remotes")
                .reveal("Add a remote cluster")
                .type("name", "self")
                .type("seeds", api.address().toString())
                .press("Save");
        browser.awaitText("[role=alert]", "called self already")
                .awaitText("#list", cluster.node(2).address().getAuthority());
        site.addFolder("main", "elsewhere")
                .awaitText("h1", "Replace the repository main?")
                .press("Go back");

        assertThat(api.get("/_security/user/ann").text()
                        + api.get("/_snapshot").text()
                        + api.get("/_security/role").text())
                .isEqualTo(before);
    }

    @Test
    @Order(3)
    void aDoubleClickSubmitsOnce() {
        browser.open("/users").reveal("Create an API key").type("key", "twice");
        // The second click comes while the first is on its way.
        browser.run(
                "const button = document.querySelector('[action$=create] button'); button.click(); setTimeout(() => button.click(), 10)");
        browser.awaitText("[role=status]", "Copy the key");

        assertThat(api.get("/_security/api_key?name=twice").ok().required("api_keys"))
                .hasSize(1);
    }

    @Test
    @Order(4)
    void anEmptyDestinationMovesOneCoreAndDrainsNothing() {
        browser.open("/nodes").pressInRow("node-1", "Replace").press("Preview").awaitText("[role=alert]", "use Drain");

        browser.open("/collections/show?name=scratch").press("Move").shoot("busy-move");
        assertThat(browser.texts("#preview .figures div")).contains("Moves\n1");
    }

    @Test
    @Order(5)
    void aPlanThatHasChangedSinceItsPreviewIsNotRun() {
        api.create("plan-a", 1, 0, Map.of());
        browser.open("/rebalance/reshard")
                .type("collection", "plan-*")
                .type("num_shards", "2")
                .press("Preview");
        api.create("plan-b", 1, 0, Map.of());

        browser.press("Run").awaitText("[role=alert]", "changed since the preview");
        assertThat(shardsOf("plan-a")).isOne();
        api.delete("/plan-a,plan-b").ok();
    }

    @Test
    @Order(6)
    void aMergeSaysWhatBecomesOfItsSourceAndDestination() {
        browser.open("/rebalance/merge")
                .type("collection", "logs")
                .type("num_shards", "1")
                .press("Preview")
                .awaitText("#preview", "keeps its name and its documents");
        browser.type("dest_collection", "logs-serving").press("Preview").shoot("busy-merge");

        browser.awaitText("#preview", "logs stays as it is. logs-serving gets a copy")
                .awaitText("#preview h3", "logs-serving, after");
    }

    @Test
    @Order(7)
    void aRepositoryWhoseFolderIsGoneSaysSo() throws IOException {
        site.addFolder("lost", "lost").awaitText("[role=status]", "Added");
        Files.move(site.backups().resolve("lost"), site.backups().resolve("moved"));

        browser.open("/backups?repository=lost")
                .awaitText("[role=alert]", "Check that its folder")
                .shoot("busy-lost");
        browser.press("Remove").confirm().awaitText("[role=status]", "Removed");
    }

    @Test
    @Order(8)
    void nestedDocumentsAreNotCountedAsDocuments() {
        api.create("families", 1, 1, Map.of("children", "nested"));
        api.put("/families/_doc/1?refresh=true", "{\"children\": [{\"age\": 3}, {\"age\": 5}]}")
                .ok();

        assertThat(browser.open("/collections/show?name=families").texts(".figures div"))
                .contains("Documents\n1");
        browser.press("Search").awaitText("#total", "1 document");
        api.delete("/families").ok();
    }

    @Test
    @Order(9)
    void aRefusalUsesTheFormsOwnWords() {
        browser.open("/rebalance/reshard")
                .type("collection", "logs")
                .type("size_cap", "big")
                .press("Preview")
                .awaitText("[role=alert]", "size of a shard");
        assertThat(browser.find("[role=alert]").getText()).doesNotContain("size_cap");
        browser.open("/collections/show?name=logs").type("cap", "big").press("Save the settings");
        assertThat(browser.find("[role=alert]").getText())
                .contains("Largest size of a shard")
                .doesNotContain("size_cap");
        browser.open("/collections")
                .reveal("Create a collection")
                .type("name", "words")
                .type("shards", "many")
                .press("Create");
        assertThat(browser.find("[role=alert]").getText()).contains("Shards").doesNotContain("number_of_shards");
    }

    @Test
    @Order(10)
    void aUserIsOfferedOnlyWhatTheRolesAllow() {
        Client.create(api, "watcher", """
                {"cluster": ["monitor"], "indices": [{"names": ["orders"], "privileges": ["read", "manage"]}]}""");
        browser.logIn("watcher", Client.PASSWORD);

        for (String page : List.of(
                "/", "/collections/show?name=logs", "/nodes", "/operations", "/autopilot", "/load", "/search")) {
            browser.open(page);
            assertThat(browser.texts("main form[method=post]")).as(page).isEmpty();
            assertThat(browser.refusedLinks()).as(page).isEmpty();
        }
        browser.open("/collections/show?name=orders").find("[action$='/delete'] button");
        asAdmin();
    }
}
