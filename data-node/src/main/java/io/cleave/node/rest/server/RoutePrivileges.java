package io.cleave.node.rest.server;

import io.cleave.model.access.Privilege;
import io.cleave.node.rest.http.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What each route needs. One that is not listed here is for administrators. */
public final class RoutePrivileges {
    private static final Need ADMINISTER = new Need(Privilege.ADMINISTER, Privilege.ADMINISTER);
    private static final Map<String, Need> NEEDS = new HashMap<>();

    /**
     * What one route needs.
     *
     * @param privilege without it, on the cluster or on some name, the handler never runs
     * @param onNames what each name in an index expression needs. A get or a write by id checks for itself.
     */
    public record Need(Privilege privilege, Privilege onNames) {}

    // A variable's name does not matter. Brackets mark a part that may be absent.
    static {
        allow(
                Privilege.ANY,
                Privilege.VIEW,
                "GET /",
                "GET /_license",
                "GET /_xpack",
                "GET /_security/_authenticate",
                "PUT,POST /_security/user[/{name}]/_password",
                "GET,PUT,POST,DELETE /_security/api_key",
                "GET /_tasks[/{id}]",
                "POST /_tasks[/{id}]/_cancel");
        allow(
                Privilege.READ,
                Privilege.READ,
                "GET,POST [/{index}]/_search",
                "GET,POST [/{index}]/_msearch",
                "GET,POST [/{index}]/_count",
                "GET,POST [/{index}]/_mget",
                "GET,POST [/{index}]/_field_caps",
                "GET,POST [/{index}]/_analyze",
                "GET,POST,DELETE /_search/scroll[/{id}]",
                "POST /{index}/_pit",
                "DELETE /_pit",
                "GET /_remote/_handshake",
                "POST /_remote/_call/{action}",
                "GET /{index}/_doc/{id}",
                "GET /{index}/_source/{id}",
                "GET /_cat/count[/{index}]");
        allow(
                Privilege.WRITE,
                Privilege.WRITE,
                "PUT,POST [/{index}]/_bulk",
                "PUT,POST,DELETE /{index}/_doc[/{id}]",
                "PUT,POST /{index}/_create/{id}",
                "POST /{index}/_update/{id}",
                "GET,POST [/{index}]/_refresh");
        allow(
                Privilege.WRITE,
                Privilege.READ,
                "POST /{index}/_delete_by_query",
                "POST /{index}/_update_by_query",
                "POST /_reindex");
        allow(
                Privilege.VIEW,
                Privilege.VIEW,
                "GET /{index}",
                "GET [/{index}]/_mapping",
                "GET [/{index}]/_mapping/field/{fields}",
                "GET [/{index}]/_settings[/{name}]",
                "GET [/{index}]/_alias[/{name}]",
                "GET [/{index}]/_aliases",
                "GET [/{index}]/_stats[/{metrics}]",
                "GET /_cat/indices[/{index}]",
                "GET /_data_stream[/{name}]",
                "GET [/{index}]/_ilm/explain",
                "GET /_cluster/health/{index}");
        allow(
                Privilege.MANAGE,
                Privilege.MANAGE,
                "PUT,DELETE /{index}",
                "PUT,DELETE /_data_stream/{name}",
                "POST /{index}/_ilm/retry",
                "POST /{index}/_ilm/remove",
                "PUT,POST /{index}/_mapping",
                "PUT [/{index}]/_settings",
                "PUT /{index}/_block/{block}",
                "GET,POST [/{index}]/_flush",
                "POST [/{index}]/_forcemerge");
        allow(
                Privilege.MONITOR,
                Privilege.VIEW,
                "GET /actuator/prometheus",
                "GET /_cluster/health",
                "GET,POST /_cluster/allocation/explain",
                "GET /_nodes[/{first}][/{sections}]",
                "GET /_remote/info",
                "GET /_index_template[/{name}]",
                "GET /_component_template[/{name}]",
                "GET /_template[/{name}]",
                "GET /_ilm/policy[/{name}]",
                "GET /_ilm/status",
                "GET /_cat/health",
                "GET /_cat/nodes",
                "GET /_cat/allocation",
                "GET /_cat/shards[/{index}]",
                "GET /_cat/aliases[/{name}]");
    }

    private RoutePrivileges() {}

    public static Need of(Method method, String pattern) {
        return NEEDS.getOrDefault(key(method == Method.HEAD ? Method.GET : method, pattern), ADMINISTER);
    }

    private static void allow(Privilege privilege, Privilege onNames, String... routes) {
        for (String route : routes) {
            int space = route.indexOf(' ');
            for (String method : route.substring(0, space).split(",", -1)) {
                variants(route.substring(space + 1))
                        .forEach(pattern ->
                                NEEDS.put(key(Method.valueOf(method), pattern), new Need(privilege, onNames)));
            }
        }
    }

    private static Stream<String> variants(String pattern) {
        return pattern.contains("[")
                ? Stream.of("", "$1").flatMap(part -> variants(pattern.replaceFirst("\\[(.*?)]", part)))
                : Stream.of(pattern);
    }

    private static String key(Method method, String pattern) {
        return method + " " + pattern.replaceAll("\\{\\w+}", "{}");
    }
}
