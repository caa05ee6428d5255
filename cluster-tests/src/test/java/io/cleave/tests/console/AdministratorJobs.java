package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.LocalCluster;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

/** Backups, users, remote clusters, definitions and nodes. */
abstract class AdministratorJobs extends Chapter {

    AdministratorJobs(Site site) {
        super(site);
    }

    @Test
    @Order(1)
    void backsUpRestoresAndDeletesOnlyWhenTold() {
        site.addRepository("main");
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
        browser.type("_confirmed", "logs-again")
                .confirm()
                .awaitText("[role=status]", "Deleted")
                .awaitText("h1", "Collections");
        assertThat(api.get("/logs-again").status()).isEqualTo(404);
    }

    @Test
    @Order(2)
    void aUserSeesAndDoesOnlyWhatTheRolesAllow() {
        browser.open("/users")
                .reveal("Add a role")
                .type("role", "logs-reader")
                .type("names", "logs")
                .tick("[value=read]")
                .press("Save the role");
        browser.reveal("Add a user")
                .type("username", "ann")
                .type("password", "her own password")
                .tick("[name=roles][value=logs-reader]")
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
    @Order(3)
    void addsARemoteClusterAndSearchesIt() {
        browser.open("/remotes")
                .type("name", "self")
                .type("seeds", cluster.node(2).address().toString());
        browser.type("username", "admin")
                .type("password", LocalCluster.PASSWORD)
                .press("Save");
        browser.open("/search?index=self:logs").awaitText("#total", "12,001").awaitText("article", "self:logs");
        browser.open("/remotes").awaitText("#list .green", "connected");

        assertThat(browser.run("return document.documentElement.outerHTML").toString())
                .doesNotContain(LocalCluster.PASSWORD);
    }

    @Test
    @Order(4)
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
        browser.type("replicas", "0")
                .type("cap", "20gb")
                .choose("policy", "keep")
                .press("Save the settings")
                .confirm()
                .shoot("busy-changed");
        assertThat(api.get("/sales/_settings").text()).contains("20gb", "keep", "\"number_of_replicas\":\"0\"");
        browser.type("replicas", "1").press("Save the settings");
        api.awaitGreen("orders");

        browser.open("/request")
                .type("path", "sales/_count?q=buyer.name:\"a b\"")
                .press("Send")
                .awaitText("#answer", "\"count\"")
                .shoot("busy-answer");

        browser.open("/backups")
                .reveal("Schedule backups")
                .type("policy", "nightly")
                .type("only", "orders")
                .press("Add the schedule")
                .press("Run now");
        browser.awaitText("#list", "nightly-").shoot("busy-schedule");
    }

    @Test
    @Order(5)
    void editsATemplateAndAPipeline() {
        browser.open("/definitions")
                .type("name", "events")
                .type("body", "{\"index_patterns\": [\"events-*\"]}")
                .press("Save")
                .pressInRow("events", "Edit")
                .type("body", "{\"index_patterns\": [\"happenings-*\"]}")
                .press("Save");
        assertThat(api.get("/_index_template/events").text()).contains("happenings-*");

        browser.leaveBy(By.linkText("Pipelines"))
                .type("name", "stamp")
                .type("body", "{\"processors\": [{\"set\": {\"field\": \"seen\", \"value\": 1}}]}")
                .press("Save")
                .pressInRow("stamp", "Edit")
                .awaitText("textarea", "seen")
                .type("body", "{\"processors\": [{\"lowercase\": {\"field\": \"level\"}}]}")
                .press("Save");
        assertThat(api.get("/_ingest/pipeline/stamp").text()).contains("lowercase");
    }

    @Test
    @Order(6)
    void editsARoleAndAUserAndDeletesTheRole() {
        api.put("/_security/role/logs-reader", """
                {"indices": [{"names": ["logs"], "privileges": ["read"]}, {"names": ["audit"], "privileges": ["read"]}], "limits": {"concurrent_searches": 4}}""").ok();
        browser.open("/users")
                .pressInRow("logs-reader", "Edit")
                .shoot("busy-role")
                .tick("#role [value=write]")
                .press("Save the role")
                .confirm();
        assertThat(api.get("/_security/role/logs-reader").text())
                .contains("[\"read\",\"write\"]", "\"concurrent_searches\":4", "audit");
        browser.open("/users?role=logs-reader&grant=1")
                .awaitText("#role", "Edit its grant on logs")
                .tick("#role [value=manage]")
                .press("Save the role")
                .confirm();
        assertThat(api.get("/_security/role/logs-reader").ok().findValues("privileges"))
                .hasToString("[[\"read\",\"write\"], [\"read\",\"manage\"]]");

        browser.pressInRow("ann", "Edit")
                .tick("#user [value=monitor]")
                .press("Save the user")
                .awaitText("main", "logs-reader, monitor");
        browser.pressInRow("logs-reader", "Delete").confirm();
        assertThat(browser.texts("td")).noneMatch(cell -> cell.contains("logs-reader"));
    }
}
