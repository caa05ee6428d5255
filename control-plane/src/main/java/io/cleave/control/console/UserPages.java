package io.cleave.control.console;

import io.cleave.control.config.SignOnSettings;
import io.cleave.control.placement.Refusal;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Role;
import io.cleave.model.access.RoleMapping;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import tools.jackson.databind.JsonNode;

/** Users, roles, role mappings and API keys, through {@code _security}. */
@Controller
final class UserPages {
    private static final String PAGE = "/users";
    private static final String USER = "/_security/user/";
    private static final String ROLE = "/_security/role/";
    private static final String MAPPING = "/_security/role_mapping/";
    private static final String KEYS = "/_security/api_key";

    private final DataApi data;
    private final Confirmation confirmation;
    private final Authenticator authenticator;
    private final SignOnSettings signOn;

    UserPages(DataApi data, Confirmation confirmation, Authenticator authenticator, SignOnSettings signOn) {
        this.authenticator = authenticator;
        this.signOn = signOn;
        this.confirmation = confirmation;
        this.data = data;
    }

    @GetMapping(PAGE)
    String list(
            @RequestParam(defaultValue = "") String user,
            @RequestParam(defaultValue = "") String role,
            @RequestParam(defaultValue = "0") int grant,
            @RequestParam(defaultValue = "") String mapping,
            Model model) {
        if (!user.isEmpty()) {
            model.addAttribute(
                    "userForm",
                    Map.of(
                            "username",
                            user,
                            "roles",
                            joined(data.call("GET", USER + DataApi.name(user), null)
                                    .path(user)
                                    .path("roles"))));
        }
        if (!role.isEmpty()) {
            JsonNode stored = data.call("GET", ROLE + DataApi.name(role), null).path(role);
            model.addAttribute(
                    "roleForm",
                    Map.of(
                            "role",
                            role,
                            "cluster",
                            joined(stored.path("cluster")),
                            "grant",
                            Integer.toString(grant),
                            "names",
                            joined(stored.path("indices").path(grant).path("names")),
                            "privileges",
                            joined(stored.path("indices").path(grant).path("privileges"))));
        }
        Map<String, RoleMapping> mappings = authenticator.directory().mappings();
        RoleMapping edited = mappings.get(mapping);
        if (edited != null) {
            model.addAttribute(
                    "mappingForm",
                    Map.of(
                            "mapping",
                            mapping,
                            "groups",
                            String.join("\n", edited.groups()),
                            "granted",
                            String.join(",", edited.roles())));
        }
        model.addAttribute("users", data.read(USER))
                .addAttribute("mappings", mappings)
                .addAttribute("hasProvider", !signOn.issuer().isEmpty())
                .addAttribute("roles", data.read(ROLE))
                .addAttribute("builtIn", Role.BUILT_IN.keySet())
                .addAttribute("keys", data.read(KEYS));
        return "users";
    }

    private static String joined(JsonNode strings) {
        return strings.valueStream().map(JsonNode::asString).collect(Collectors.joining(","));
    }

    /** Whatever the form leaves empty, or does not show, stays as it is. */
    @PostMapping(PAGE + "/save")
    String save(
            @RequestParam String username,
            @RequestParam String password,
            @RequestParam(defaultValue = "") List<String> roles,
            @RequestParam(defaultValue = "false") boolean noRoles,
            @RequestParam(defaultValue = "false") boolean change,
            RedirectAttributes next) {
        JsonNode old = data.call("GET", USER, null).path(username);
        EveryPage.requireNew(change || old.isMissingNode(), username);
        Map<String, Object> user = new HashMap<>();
        old.properties().forEach(property -> user.put(property.getKey(), property.getValue()));
        if (noRoles && !roles.isEmpty()) {
            throw new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, "tick some roles or \"No roles\", but not both");
        }
        if (noRoles || !roles.isEmpty() || old.isMissingNode()) {
            user.put("roles", roles);
        }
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
        confirmation.require("Delete the user %s?".formatted(name), "The user's API keys stop working too.", "Delete");
        data.call("DELETE", USER + DataApi.name(name), null);
        return EveryPage.done(next, "Deleted the user " + name, PAGE);
    }

    /** The form shows one grant of the role, by its position. Emptying it removes it, and the position after the last adds one. */
    @PostMapping(PAGE + "/roles/save")
    String saveRole(
            @RequestParam String role,
            @RequestParam(defaultValue = "0") int grant,
            @RequestParam String cluster,
            @RequestParam String names,
            @RequestParam(defaultValue = "") List<String> privileges,
            @RequestParam(defaultValue = "false") boolean change,
            RedirectAttributes next) {
        List<?> grants = names.isBlank() && privileges.isEmpty()
                ? List.of()
                : List.of(Map.of("names", DataApi.list(names), "privileges", privileges));
        JsonNode old = data.call("GET", ROLE, null).path(role);
        EveryPage.requireNew(change || old.isMissingNode(), role);
        if (!old.isMissingNode()) {
            confirmation.require(
                    "Change the role %s?".formatted(role), "Its users get what this form says at once.", "Change");
        }
        List<Object> all = new ArrayList<>(old.path("indices").values());
        int at = Math.clamp(grant, 0, all.size());
        all.subList(at, Math.min(at + 1, all.size())).clear();
        all.addAll(at, grants);
        data.call("PUT", ROLE + DataApi.name(role), roleWith(old, DataApi.list(cluster), all));
        return EveryPage.done(next, "Saved the role " + role, PAGE);
    }

    /** It keeps the limits of the stored role, which no form shows. */
    private static Map<String, Object> roleWith(JsonNode stored, Object cluster, Object grants) {
        Map<String, Object> role = new HashMap<>(Map.of("cluster", cluster, "indices", grants));
        stored.optional("limits").ifPresent(limits -> role.put("limits", limits));
        return role;
    }

    @PostMapping(PAGE + "/roles/delete")
    String deleteRole(@RequestParam String name, RedirectAttributes next) {
        confirmation.require("Delete the role %s?".formatted(name), "Its users lose what it grants at once.", "Delete");
        data.call("DELETE", ROLE + DataApi.name(name), null);
        return EveryPage.done(next, "Deleted the role " + name, PAGE);
    }

    @PostMapping(PAGE + "/mappings/save")
    String saveMapping(
            @RequestParam String mapping,
            @RequestParam String groups,
            @RequestParam(defaultValue = "") List<String> granted,
            @RequestParam(defaultValue = "false") boolean change,
            RedirectAttributes next) {
        RoleMapping old = authenticator.directory().mappings().get(mapping);
        EveryPage.requireNew(change || old == null, mapping);
        // A group's name may hold a comma, as a distinguished name does.
        List<String> names = groups.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        if (names.isEmpty() || granted.isEmpty()) {
            throw Refusal.of("give at least one group, and tick at least one role");
        }
        Map<String, Object> body =
                new HashMap<>(Map.of("roles", granted, "rules", Map.of("field", Map.of("groups", names))));
        if (old != null) {
            body.putAll(Map.of("enabled", old.enabled(), "metadata", old.metadata()));
        }
        data.call("PUT", MAPPING + DataApi.name(mapping), body);
        return EveryPage.done(next, "Saved the rule " + mapping, PAGE);
    }

    @PostMapping(PAGE + "/mappings/delete")
    String deleteMapping(@RequestParam String name, RedirectAttributes next) {
        confirmation.require("Delete the rule %s?".formatted(name), "Its groups lose its roles at once.", "Delete");
        data.call("DELETE", MAPPING + DataApi.name(name), null);
        return EveryPage.done(next, "Deleted the rule " + name, PAGE);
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
                Map.of(limit, roleWith(role, role.path("cluster"), role.path("indices")))));
        if (!expiration.isBlank()) {
            body.put("expiration", expiration.strip());
        }
        next.addFlashAttribute(
                "secret", data.call("POST", KEYS, body).required("encoded").asString());
        return "redirect:" + PAGE;
    }

    @PostMapping(PAGE + "/keys/invalidate")
    String invalidateKey(@RequestParam String id, @RequestParam String name, RedirectAttributes next) {
        confirmation.require(
                "Invalidate the key %s?".formatted(name), "Programs that use it are refused at once.", "Invalidate");
        data.call("DELETE", KEYS, Map.of("ids", List.of(id)));
        return EveryPage.done(next, "Invalidated the key", PAGE);
    }
}
