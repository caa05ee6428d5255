package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;

/** Some tests of the {@link Journey}. Each goes on from what the earlier ones have left. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class Chapter {
    private static final List<String> PAGES = List.of(
            "",
            "collections",
            "nodes",
            "load",
            "search",
            "upload",
            "rebalance/reshard",
            "rebalance/merge",
            "rebalance/rollback",
            "rebalance/redistribute",
            "rebalance/drain",
            "rebalance/replace",
            "rebalance/move",
            "rebalance/accept-loss",
            "rebalance/adopt",
            "operations",
            "autopilot",
            "definitions",
            "backups",
            "remotes",
            "users",
            "request",
            "account");

    final Site site;
    final LocalCluster cluster;
    final Api api;
    final Browser browser;

    Chapter(Site site) {
        this.site = site;
        cluster = site.cluster;
        api = cluster.node(1);
        browser = site.browser;
    }

    @AfterEach
    void theBrowserHadNoComplaint() {
        assertThat(browser.complaints()).isEmpty();
        assertThat(browser.run("return document.compatMode")).isEqualTo("CSS1Compat");
    }

    Browser asAdmin() {
        return browser.logIn("admin", LocalCluster.PASSWORD);
    }

    void tour(String state) {
        for (String page : PAGES) {
            browser.open("/" + page).shoot(state + "-" + (page.isEmpty() ? "overview" : page.replace('/', '-')));
            assertThat(browser.texts("main h1"))
                    .as("the page /%s, %s", page, state)
                    .isNotEmpty()
                    .doesNotContain(Browser.PROBLEM);
        }
    }

    int shardsOf(String collection) {
        return api.get("/%s/_settings".formatted(collection))
                .ok()
                .findValue("number_of_shards")
                .asInt();
    }
}
