package io.cleave.control.console;

import io.cleave.ui.Slice;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import tools.jackson.databind.JsonNode;

/** Templates, pipelines and lifecycle policies, each edited as the JSON that its API takes. */
@Controller
final class DefinitionPages {
    private static final String PAGE = "/definitions";

    private final DataApi data;
    private final Confirmation confirmation;

    /** The console's templates read the constants' names and titles. */
    public enum Kind {
        INDEX_TEMPLATE("Index templates", "/_index_template", "{\"index_patterns\": [\"events-*\"], \"template\": {}}"),
        COMPONENT_TEMPLATE("Component templates", "/_component_template", "{\"template\": {\"settings\": {}}}"),
        LEGACY_TEMPLATE("Legacy templates", "/_template", "{\"index_patterns\": [\"events-*\"]}"),
        PIPELINE("Pipelines", "/_ingest/pipeline", "{\"processors\": [{\"lowercase\": {\"field\": \"tag\"}}]}"),
        POLICY("Lifecycle policies", "/_ilm/policy", "{\"policy\": {\"phases\": {}}}");

        private final String title;
        private final String path;
        private final String example;

        Kind(String title, String path, String example) {
            this.title = title;
            this.path = path;
            this.example = example;
        }

        public String title() {
            return title;
        }

        public String example() {
            return example;
        }
    }

    DefinitionPages(DataApi data, Confirmation confirmation) {
        this.data = data;
        this.confirmation = confirmation;
    }

    /** By name, the body that would store each again. */
    private Map<String, Object> stored(Kind kind) {
        JsonNode all = data.find(kind.path);
        Map<String, Object> bodies = new TreeMap<>();
        switch (kind) {
            case INDEX_TEMPLATE, COMPONENT_TEMPLATE -> {
                String key = kind.path.substring(2);
                all.path(key + "s")
                        .forEach(named -> bodies.put(named.path("name").asString(), named.path(key)));
            }
            case LEGACY_TEMPLATE, PIPELINE -> all.forEachEntry(bodies::put);
            case POLICY -> all.forEachEntry((name, about) -> bodies.put(name, Map.of("policy", about.path("policy"))));
        }
        return bodies;
    }

    @GetMapping(PAGE)
    String list(
            @RequestParam(defaultValue = "INDEX_TEMPLATE") Kind kind,
            @RequestParam(defaultValue = "") String edit,
            @RequestParam(defaultValue = "0") int from,
            Model model) {
        Map<String, Object> stored = stored(kind);
        model.addAttribute("kinds", Kind.values())
                .addAttribute("kind", kind)
                .addAttribute("names", Slice.of(List.copyOf(stored.keySet()), from, 25))
                .addAttribute("edited", stored.containsKey(edit) ? DataApi.pretty(stored.get(edit)) : null);
        return "definitions";
    }

    @PostMapping(PAGE + "/save")
    String save(
            @RequestParam Kind kind,
            @RequestParam String name,
            @RequestParam String body,
            @RequestParam(defaultValue = "false") boolean change,
            RedirectAttributes next) {
        EveryPage.requireNew(change || !stored(kind).containsKey(name), name);
        data.call("PUT", kind.path + "/" + DataApi.name(name), DataApi.parse("definition", body));
        next.addAttribute("kind", kind);
        return EveryPage.done(next, "Saved " + name, PAGE);
    }

    @PostMapping(PAGE + "/delete")
    String delete(@RequestParam Kind kind, @RequestParam String name, RedirectAttributes next) {
        confirmation.require(
                "Delete %s?".formatted(name), "Collections and writes that would use it no longer can.", "Delete");
        data.call("DELETE", kind.path + "/" + DataApi.name(name), null);
        next.addAttribute("kind", kind);
        return EveryPage.done(next, "Deleted " + name, PAGE);
    }
}
