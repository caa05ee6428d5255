package io.cleave.tests.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.net.CookieManager;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Asks both apps for their routes, and tries each without credentials and without the right role. */
class RoutesTest {
    private static final Set<String> PROBES = Set.of("GET /actuator/health/liveness", "GET /actuator/health/readiness");
    private static final Set<String> METHODS = Set.of("GET", "POST", "PUT", "DELETE");

    /** Routes that may be sent by POST, and change no document or definition. */
    private static final String READING =
            "POST .*/_(search|msearch|count|mget|field_caps|analyze|pit|explain|validate|termvectors|mtermvectors|terms_enum|rank_eval|async_search|search_shards|render|scripts/painless/_execute|remote)(/.*)?|DELETE /_(pit|search/scroll|async_search).*";

    private static final String HELD = "routes-held";

    private static Api node;
    private static Client roleless;

    /** By the privilege that they lack, users who have as much as they can without it. */
    private static Map<String, Client> lacking;

    private static Client elsewhere;

    private record Route(String method, String path, String privilege) {
        String request() {
            return method + " " + path.replace("{index}", HELD).replaceAll("\\{[^}]*}|\\*+", "x");
        }
    }

    @BeforeAll
    static void createUsers() {
        node = LocalCluster.shared().node(1);
        node.create(HELD, 1, 0, Map.of());
        roleless = Client.create(node, "routes-none", "{}");
        String watching = "{\"cluster\":[\"monitor\"],\"indices\":[{\"names\":[\"*\"],\"privileges\":%s}]}";
        lacking = Map.of(
                "any", roleless,
                "view", roleless,
                "read", Client.create(node, "routes-no-read", watching.formatted("[\"write\",\"manage\"]")),
                "write", Client.create(node, "routes-no-write", watching.formatted("[\"read\",\"manage\"]")),
                "manage", Client.create(node, "routes-no-manage", watching.formatted("[\"read\",\"write\"]")),
                "monitor", Client.create(node, "routes-no-monitor", Client.granting("all", "*")),
                "administer", Client.create(node, "routes-no-admin", watching.formatted("[\"all\"]")));
        elsewhere = Client.create(node, "routes-elsewhere", Client.granting("all", "routes-other"));
    }

    private static List<Route> nodeRoutes() {
        return node.get("/_security/routes")
                .ok()
                .valueStream()
                .map(route -> new Route(
                        route.get("method").asString(),
                        route.get("path").asString(),
                        route.get("privilege").asString()))
                .toList();
    }

    private static void assertStatus(int status, Answer answer) {
        assertThat(answer.status())
                .as("%s answered %s", answer.request(), answer.text())
                .isEqualTo(status);
    }

    @Test
    void everyRouteOfADataNodeRefuses() {
        List<Route> routes = nodeRoutes();
        assertThat(routes).hasSizeGreaterThan(150);
        for (Route route : routes) {
            if (route.request().equals("GET /actuator/health/startup")) {
                await().until(() -> Client.anonymous(node).call(route.request()).status() == 200);
                continue;
            }
            if (PROBES.contains(route.request())) {
                assertStatus(200, Client.anonymous(node).call(route.request()));
                continue;
            }
            assertStatus(401, Client.anonymous(node).call(route.request()));
            assertStatus(401, roleless.as("admin", "wrong").call(route.request()));
            assertStatus(403, roleless.call(route.request()));
            assertStatus(403, lacking.get(route.privilege).call(route.request()));
        }
    }

    /** The test above takes each route's word for what it needs. This one does not. */
    @Test
    void noRouteThatChangesThingsIsOpenToReadersOrMonitors() {
        assertThat(nodeRoutes())
                .filteredOn(route -> !route.method.equals("GET")
                        && Set.of("any", "view", "read", "monitor").contains(route.privilege))
                .extracting(route -> route.method + " " + route.path)
                .filteredOn(route -> !route.matches(READING))
                .allMatch(
                        route -> route.matches(
                                ".* /_(security/api_key|security/user/.*_password|tasks/.*_cancel|cluster/allocation/explain)"));
    }

    @Test
    void everyRouteThatNamesACollectionRefusesARoleForAnother() {
        for (Route route : nodeRoutes()) {
            if (route.path.contains("{index}")) {
                Answer answer = elsewhere.call(wellFormed(route.request()), body(route));
                assertThat(answer.text()).as(answer.request()).contains("forbidden_exception");
            }
        }
    }

    private static String wellFormed(String request) {
        return request.replace("/_pit", "/_pit?keep_alive=1m")
                .replace("_block/x", "_block/write")
                .replace("_stats/x", "_stats/docs")
                .replace("state/x", "state/metadata")
                .replace("_field_caps", "_field_caps?fields=*");
    }

    private static String body(Route route) {
        boolean writes = route.method.equals("PUT") || route.method.equals("POST");
        String action = Stream.of(route.path.split("/", -1))
                .filter(part -> part.startsWith("_"))
                .findFirst()
                .orElse("");
        if (route.path.endsWith("/template")) {
            return action.equals("_msearch") ? "{}\n{'source':{}}\n" : "{'source':{}}";
        }
        return switch (action) {
            case "_bulk" -> "{'index':{}}\n{}\n";
            case "_msearch" -> "{}\n{}\n";
            case "_mget", "_mtermvectors" -> "{'ids':['x']}";
            case "_remap" -> "{'mappings':{}}";
            case "_analyze" -> "{'text':'x'}";
            case "_update", "_termvectors" -> "{'doc':{}}";
            case "_rank_eval" -> "{'metric':{'recall':{}},'requests':[{'id':'x','request':{}}]}";
            case "_terms_enum" -> "{'field':'x'}";
            case "_delete_by_query", "_explain" -> "{'query':{'match_all':{}}}";
            case "_settings" -> writes ? "{'number_of_replicas':0}" : "";
            case "_doc", "_create", "_mapping", "_mappings" -> writes ? "{}" : "";
            default -> "";
        };
    }

    @Test
    void everyRouteOfTheControlPlaneRefuses() {
        Api control = LocalCluster.shared().admin();
        // With a session and its token, so that it is not the CSRF check that refuses.
        Client visitor =
                new Client(Api.builder().cookieHandler(new CookieManager()).build(), control.address(), null);
        Matcher token = Pattern.compile("name=\"_csrf\" value=\"([^\"]+)")
                .matcher(visitor.call("GET /login").text());
        assertThat(token.find()).isTrue();
        String[] csrf = {"X-XSRF-TOKEN", token.group(1)};
        Set<String> requests = controlRoutes(control);
        assertThat(requests)
                .contains("POST /internal/edit", "GET /admin/collections", "GET /", "GET /actuator/prometheus");

        for (String request : requests) {
            if (request.equals("GET /login")) {
                continue;
            }
            boolean forNodes = request.contains(" /internal/");
            assertStatus(401, visitor.call(request, "", csrf));
            assertStatus(401, visitor.as("admin", "wrong").call(request, "", csrf));
            assertStatus(
                    forNodes ? 401 : 403, visitor.with(roleless.authorization()).call(request, "", csrf));
            if (!request.equals("GET /") && !request.matches(".* /(search|account|upload)")) {
                Client reader = visitor.with(lacking.get(request.startsWith("GET") ? "monitor" : "manage")
                        .authorization());
                if (!request.matches("(POST|PUT|DELETE) (/solr)?/admin/collections")) {
                    assertStatus(forNodes ? 401 : 403, reader.call(request, "", csrf));
                }
            }
        }
        PROBES.forEach(probe -> assertStatus(200, visitor.call(probe)));
    }

    private static Set<String> controlRoutes(Api control) {
        Set<String> requests = new TreeSet<>();
        for (JsonNode conditions : control.get("/actuator/mappings").ok().findValues("requestMappingConditions")) {
            List<String> methods = conditions
                    .get("methods")
                    .valueStream()
                    .map(JsonNode::asString)
                    .toList();
            for (JsonNode pattern : conditions.get("patterns")) {
                (methods.isEmpty() ? METHODS : methods)
                        .forEach(method -> requests.add(new Route(method, pattern.asString(), "").request()));
            }
        }
        return requests;
    }

    @Test
    void aMonitorMayLookAtOperationsAndStartNone() {
        Client monitor = lacking.get("administer").at(LocalCluster.shared().admin());
        Matcher known = Pattern.compile("one of \\[(.*?)]")
                .matcher(monitor.call("GET /admin/collections?action=none").text());
        assertThat(known.find()).isTrue();

        assertThat(known.group(1).split(", ", -1))
                .filteredOn(action ->
                        monitor.call("GET /admin/collections?action=" + action).status() != 403)
                .containsExactlyInAnyOrder("REQUESTSTATUS", "OPERATIONS", "CLUSTERSTATUS", "LOADSTATUS", "LIST");
    }
}
