package io.cleave.control.console;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.ui.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import tools.jackson.databind.JsonNode;

/** Repositories and their backups, through {@code _snapshot}. */
@Controller
final class BackupPages {
    private static final String PAGE = "/backups";
    private static final String POLICIES = "/_slm/policy";
    private static final int LEAST_KEPT = 3;

    private final DataApi data;
    private final Confirmation confirmation;

    BackupPages(DataApi data, Confirmation confirmation) {
        this.confirmation = confirmation;
        this.data = data;
    }

    @GetMapping(PAGE)
    String list(
            @RequestParam(defaultValue = "") String repository,
            @RequestParam(defaultValue = "0") int from,
            Model model) {
        Map<?, ?> repositories = (Map<?, ?>) data.read("/_snapshot");
        String chosen = repositories.containsKey(repository)
                ? repository
                : repositories.keySet().stream()
                        .map(String::valueOf)
                        .findFirst()
                        .orElse(null);
        model.addAttribute("repositories", repositories).addAttribute("repository", chosen);
        if (chosen != null) {
            model.addAttribute("schedules", data.read("/_slm/policy"));
            try {
                List<?> backups =
                        (List<?>) requireNonNull(((Map<?, ?>) data.read(path(chosen) + "/_all")).get("snapshots"));
                model.addAttribute("backups", Slice.of(backups.reversed(), from, 25));
            } catch (CleaveException unreadable) {
                model.addAttribute("unreadable", unreadable.reason());
            }
        }
        return "backups";
    }

    @PostMapping(PAGE + "/register")
    String register(
            @RequestParam String repository,
            @RequestParam String type,
            @RequestParam Map<String, String> given,
            RedirectAttributes next) {
        Map<String, String> settings = new HashMap<>(given);
        settings.keySet()
                .retainAll(
                        type.equals("fs") ? Set.of("location") : Set.of("bucket", "base_path", "endpoint", "region"));
        settings.values().removeIf(String::isBlank);
        if (data.call("GET", "/_snapshot", null).has(repository)) {
            confirmation.require(
                    "Replace the repository %s?".formatted(repository),
                    "The cluster forgets where its backups are. Their files stay.",
                    "Replace");
        }
        data.call("PUT", path(repository), Map.of("type", type, "settings", settings));
        return done(next, "Added the repository " + repository, repository);
    }

    @PostMapping(PAGE + "/unregister")
    String unregister(@RequestParam String repository, RedirectAttributes next) {
        confirmation.require(
                "Remove the repository %s?".formatted(repository),
                "The cluster forgets it. Its files stay, and it can be added again.",
                "Remove");
        data.call("DELETE", path(repository), null);
        return EveryPage.done(next, "Removed the repository %s; its files are still there".formatted(repository), PAGE);
    }

    @PostMapping(PAGE + "/take")
    String take(
            @RequestParam String repository,
            @RequestParam String backup,
            @RequestParam String collections,
            RedirectAttributes next) {
        data.call("PUT", path(repository) + "/" + DataApi.name(backup), choosing(collections));
        return done(next, "Started the backup " + backup, repository);
    }

    @PostMapping(PAGE + "/schedule")
    String schedule(
            @RequestParam String repository,
            @RequestParam String policy,
            @RequestParam String when,
            @RequestParam String only,
            @RequestParam int days,
            RedirectAttributes next) {
        EveryPage.requireNew(!data.call("GET", POLICIES, null).has(policy), policy);
        data.call(
                "PUT",
                POLICIES + "/" + DataApi.name(policy),
                Map.of(
                        "repository",
                        repository,
                        "schedule",
                        when,
                        "name",
                        "<%s-{now/d}>".formatted(policy.toLowerCase(Locale.ROOT)),
                        "config",
                        choosing(only),
                        "retention",
                        Map.of("expire_after", days + "d", "min_count", LEAST_KEPT)));
        return done(next, "Scheduled " + policy, repository);
    }

    @PostMapping(PAGE + "/run-schedule")
    String runSchedule(@RequestParam String repository, @RequestParam String name, RedirectAttributes next) {
        JsonNode started = data.call("POST", POLICIES + "/" + DataApi.name(name) + "/_execute", null);
        return done(next, "Started the backup " + started.path("snapshot_name").asString(), repository);
    }

    @PostMapping(PAGE + "/unschedule")
    String unschedule(@RequestParam String repository, @RequestParam String name, RedirectAttributes next) {
        confirmation.require(
                "End the schedule %s?".formatted(name),
                "It takes no more backups. Those that it has taken stay.",
                "End it");
        data.call("DELETE", POLICIES + "/" + DataApi.name(name), null);
        return done(next, "Ended the schedule " + name, repository);
    }

    @PostMapping(PAGE + "/restore")
    String restore(
            @RequestParam String repository,
            @RequestParam String backup,
            @RequestParam String collections,
            @RequestParam String suffix,
            RedirectAttributes next) {
        Map<String, Object> body = choosing(collections);
        if (!suffix.isBlank()) {
            body.putAll(Map.of(
                    "rename_pattern",
                    "(.+)",
                    "rename_replacement",
                    "$1" + Matcher.quoteReplacement(suffix.strip()),
                    "include_aliases",
                    false));
        }
        data.call("POST", path(repository) + "/" + DataApi.name(backup) + "/_restore", body);
        return EveryPage.done(next, "Restoring from " + backup, "/collections");
    }

    @PostMapping(PAGE + "/delete")
    String delete(@RequestParam String repository, @RequestParam String backup, RedirectAttributes next) {
        confirmation.require("Delete the backup %s?".formatted(backup), "It cannot be restored afterwards.", "Delete");
        data.call("DELETE", path(repository) + "/" + DataApi.name(backup), null);
        return done(next, "Deleted the backup " + backup, repository);
    }

    private static Map<String, Object> choosing(String collections) {
        return new HashMap<>(collections.isBlank() ? Map.of() : Map.of("indices", DataApi.list(collections)));
    }

    private static String path(String repository) {
        return "/_snapshot/" + DataApi.name(repository);
    }

    private static String done(RedirectAttributes next, String notice, String repository) {
        next.addAttribute("repository", repository);
        return EveryPage.done(next, notice, PAGE);
    }
}
