package io.cleave.control.console;

import io.cleave.control.placement.Refusal;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Remote clusters, which are cluster settings. */
@Controller
final class RemotePages {
    private static final String PAGE = "/remotes";

    private final DataApi data;
    private final Confirmation confirmation;

    RemotePages(DataApi data, Confirmation confirmation) {
        this.confirmation = confirmation;
        this.data = data;
    }

    @GetMapping(PAGE)
    String list(Model model) {
        model.addAttribute("remotes", data.read("/_remote/info"));
        return "remotes";
    }

    @PostMapping(PAGE + "/save")
    String save(
            @RequestParam String name,
            @RequestParam String seeds,
            @RequestParam String username,
            @RequestParam String password,
            @RequestParam(defaultValue = "") String skip,
            @RequestParam(defaultValue = "false") boolean change,
            RedirectAttributes next) {
        EveryPage.requireNew(change || !data.call("GET", "/_remote/info", null).has(name), name);
        if (username.isEmpty() != password.isEmpty()) {
            throw Refusal.of("give both the user and the password, or neither");
        }
        Map<String, Object> settings = new HashMap<>(Map.of(prefix(name) + "seeds", DataApi.list(seeds)));
        if (!skip.isEmpty()) {
            settings.put(prefix(name) + "skip_unavailable", skip);
        }
        if (!username.isEmpty()) {
            settings.put(prefix(name) + "credentials", username + ":" + password);
        }
        data.putClusterSettings(settings);
        return EveryPage.done(next, "Saved the remote cluster " + name, PAGE);
    }

    @PostMapping(PAGE + "/remove")
    String remove(@RequestParam String name, RedirectAttributes next) {
        confirmation.require(
                "Remove %s?".formatted(name),
                "Searches that name it will fail. Nothing on that cluster changes.",
                "Remove");
        data.putClusterSettings(Collections.singletonMap(prefix(name) + "*", null));
        return EveryPage.done(next, "Removed the remote cluster " + name, PAGE);
    }

    private static String prefix(String name) {
        return "cluster.remote." + DataApi.name(name) + ".";
    }
}
