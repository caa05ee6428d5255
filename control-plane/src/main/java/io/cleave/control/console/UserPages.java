package io.cleave.control.console;

import io.cleave.model.access.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import tools.jackson.databind.JsonNode;

/** Users, roles and API keys, through {@code _security}. */
@Controller
final class UserPages {
    private static final String PAGE = "/users";
    private static final String USER = "/_security/user/";
    private static final String ROLE = "/_security/role/";
    private static final String KEYS = "/_security/api_key";

    private final DataApi data;

    UserPages(DataApi data) {
        this.data = data;
    }

    @GetMapping(PAGE)
    String list(Model model) {
        model.addAttribute("users", data.read(USER))
                .addAttribute("roles", data.read(ROLE))
                .addAttribute("builtIn", Role.BUILT_IN.keySet())
                .addAttribute("keys", data.read(KEYS));
        return "users";
    }

    /** What the form does not show of an existing user stays as it is. */
    @PostMapping(PAGE + "/save")
    String save(
            @RequestParam String username,
            @RequestParam String password,
            @RequestParam(defaultValue = "") List<String> roles,
            RedirectAttributes next) {
        JsonNode old = data.call("GET", USER, null).path(username);
        Map<String, Object> user = new HashMap<>();
        old.properties().forEach(property -> user.put(property.getKey(), property.getValue()));
        user.put("roles", roles);
        if (!password.isEmpty()) {
            user.put("password", password);
        }
        data.call("PUT", USER + DataApi.name(username), user);
        return EveryPage.done(next, "Saved the user " + username, PAGE);
    }

    @PostMapping(PAGE + "/enable")
    String enable(@RequestParam String name, @RequestParam boolean on, RedirectAttributes next) {
        data.call("PUT", USER + DataApi.name(name) + (on ? "/_enable" : "/_disable"), null);
        return EveryPage.done(next, (on ? "Enabled " : "Disabled ") + name, PAGE);
    }

    @PostMapping(PAGE + "/delete")
    String delete(@RequestParam String name, RedirectAttributes next) {
        data.call("DELETE", USER + DataApi.name(name), null);
        return EveryPage.done(next, "Deleted the user " + name, PAGE);
    }

    @PostMapping(PAGE + "/roles/save")
    String saveRole(
            @RequestParam String role,
            @RequestParam String cluster,
            @RequestParam String names,
            @RequestParam(defaultValue = "") List<String> privileges,
            RedirectAttributes next) {
        List<?> grants = names.isBlank() && privileges.isEmpty()
                ? List.of()
                : List.of(Map.of("names", DataApi.list(names), "privileges", privileges));
        data.call("PUT", ROLE + DataApi.name(role), Map.of("cluster", DataApi.list(cluster), "indices", grants));
        return EveryPage.done(next, "Saved the role " + role, PAGE);
    }

    @PostMapping(PAGE + "/roles/delete")
    String deleteRole(@RequestParam String name, RedirectAttributes next) {
        data.call("DELETE", ROLE + DataApi.name(name), null);
        return EveryPage.done(next, "Deleted the role " + name, PAGE);
    }

    @PostMapping(PAGE + "/keys/create")
    String createKey(
            @RequestParam String key,
            @RequestParam String limit,
            @RequestParam String expiration,
            RedirectAttributes next) {
        JsonNode role = data.call("GET", ROLE + DataApi.name(limit), null).path(limit);
        Map<String, Object> body = new HashMap<>(Map.of(
                "name",
                key,
                "role_descriptors",
                Map.of(limit, Map.of("cluster", role.path("cluster"), "indices", role.path("indices")))));
        if (!expiration.isBlank()) {
            body.put("expiration", expiration.strip());
        }
        next.addFlashAttribute(
                "secret", data.call("POST", KEYS, body).required("encoded").asString());
        return "redirect:" + PAGE;
    }

    @PostMapping(PAGE + "/keys/invalidate")
    String invalidateKey(@RequestParam String id, RedirectAttributes next) {
        data.call("DELETE", KEYS, Map.of("ids", List.of(id)));
        return EveryPage.done(next, "Invalidated the key", PAGE);
    }
}
