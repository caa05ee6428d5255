package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.access.Client;
import io.cleave.tests.harness.Answer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Single sign-on to the console, and bearer tokens for both APIs. */
abstract class SignOnJobs extends Chapter {

    SignOnJobs(Site site) {
        super(site);
    }

    @Test
    @Order(1)
    void nobodyGetsInUntilAGroupHasARole() {
        site.provider.knows("ann", "readers");
        signOn("/").awaitText("[role=alert]", "None of your groups").shoot("sign-on-refused");
        browser.open("/nodes").find("[name=password]");
        assertThat(withToken("ann", "readers").call("GET /logs/_count").status())
                .isEqualTo(403);

        asAdmin()
                .open("/users")
                .reveal("Give roles to groups")
                .type("mapping", "staff")
                .type("groups", "readers\nCN=Help desk,OU=Staff")
                .tick("[name=granted][value=viewer]")
                .press("Save the rule")
                .awaitText("#groups", "CN=Help desk,OU=Staff")
                .shoot("busy-groups");
    }

    @Test
    @Order(2)
    void theConsoleActsAsTheProvidersUserWithTheRolesOfTheMoment() {
        signOn("/search?index=logs").awaitText("#total", "12,001").awaitText(".who", "oidc:ann");
        browser.open("/account").awaitText("main", "changed at its provider");
        browser.open("/upload").awaitText("[role=alert]", "roles do not allow");

        map("editor").ok();
        browser.open("/collections")
                .reveal("Create a collection")
                .type("name", "hers")
                .press("Create")
                .awaitText("h1", "hers");
        api.delete("/hers").ok();
        assertThat(site.audit())
                .contains(
                        "'event':'refusal','user':'oidc:ann','address':'127.0.0.1','request':'GET /login/oidc','status':403",
                        "'event':'login','user':'oidc:ann','address':'127.0.0.1','request':'GET /login/oidc'",
                        "'event':'change','user':'oidc:ann','address':'127.0.0.1','request':'PUT /hers'");

        api.delete("/_security/role_mapping/staff").ok();
        browser.open("/nodes").find("[name=password]");
        map("viewer").ok();
    }

    @Test
    @Order(3)
    void aLogInThatIsNotThisBrowsersOrThisClientsFails() {
        browser.open("/login/oidc?code=any&state=other").awaitText("[role=alert]", "took too long");
        for (String claim : List.of("aud", "nonce", "iss")) {
            site.provider.spoilsOnce(claim);
            signOn("/").awaitText("[role=alert]", "sign-on failed");
        }
        site.provider.rotateKey();
        signOn("/").awaitText(".who", "oidc:ann");
        asAdmin();
    }

    @Test
    @Order(4)
    void aTokenOpensBothApisWithItsGroupsRoles() {
        Client node = withToken("ann", "readers");
        Client control = node.at(site.console);

        assertThat(node.call("GET /logs/_count").ok().required("count").asInt()).isEqualTo(12_001);
        assertThat(node.call("GET /_security/_authenticate").text()).contains("\"oidc:ann\"", "[\"viewer\"]");
        control.call("GET /admin/collections?action=LIST").ok();
        node.call("DELETE /logs").refused(403, "forbidden_exception");
        assertThat(control.call("GET /admin/collections?action=ADOPT").status()).isEqualTo(403);

        Client stranger = node.with("Bearer " + site.provider.token("ann", "another-api", List.of("readers")));
        assertThat(stranger.call("GET /logs/_count").status()).isEqualTo(401);
        assertThat(stranger.at(site.console)
                        .call("GET /admin/collections?action=LIST")
                        .status())
                .isEqualTo(401);
        assertThat(site.audit())
                .contains("'user':'oidc:ann','address':'127.0.0.1','request':'DELETE /logs','status':403");
    }

    @Test
    @Order(5)
    void aTokensUserSharesNothingWithAStoredNamesake() {
        api.put("/_security/user/bob", Map.of("password", Client.PASSWORD, "roles", List.of("viewer")))
                .ok();
        Client stored = Client.anonymous(api).as("bob", Client.PASSWORD);
        Client external = withToken("bob", "readers");
        String scroll = "{'scroll_id':'%s'}"
                .formatted(stored.call("POST /logs/_search?scroll=1m")
                        .ok()
                        .required("_scroll_id")
                        .asString());
        stored.call("POST /_security/api_key", "{'name':'bobs'}").ok();

        assertThat(external.call("POST /_search/scroll", scroll).status()).isEqualTo(400);
        assertThat(external.call("GET /_security/api_key").text()).doesNotContain("bobs");
        assertThat(external.call("POST /_security/api_key", "{'name':'lasting'}")
                        .status())
                .isEqualTo(403);
        assertThat(external.call("PUT /_security/user/_password", "{'password':'taken over'}")
                        .status())
                .isEqualTo(400);
        stored.call("DELETE /_search/scroll", scroll).ok();
    }

    @Test
    @Order(6)
    void aMappingIsRefusedUnlessItMeansWhatItSaysAndLosesADeletedRole() {
        String path = "/_security/role_mapping/other";
        for (String rules : List.of(
                "{}",
                "{\"field\": {\"groups\": \"ops-*\"}}",
                "{\"field\": {\"groups\": \"ops\", \"username\": \"ann\"}}",
                "{\"any\": []}")) {
            assertThat(api.put(path, "{\"roles\": [\"viewer\"], \"rules\": %s}".formatted(rules))
                            .status())
                    .as(rules)
                    .isEqualTo(400);
        }
        assertThat(map("brief").status()).isEqualTo(400);
        api.put("/_security/role/brief", "{}").ok();
        map("brief").ok();

        api.delete("/_security/role/brief").ok();
        assertThat(api.get("/_security/role_mapping").ok().at("/staff/roles").toString())
                .isEqualTo("[]");
    }

    private Browser signOn(String page) {
        return browser.forgetCookies().open(page).press("Use single sign-on");
    }

    private Client withToken(String user, String group) {
        return Client.anonymous(api).with("Bearer " + site.provider.token(user, Provider.AUDIENCE, List.of(group)));
    }

    private Answer map(String role) {
        return api.put(
                "/_security/role_mapping/staff",
                Map.of("roles", List.of(role), "enabled", true, "rules", Map.of("field", Map.of("groups", "readers"))));
    }
}
