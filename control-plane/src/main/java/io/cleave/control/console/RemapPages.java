package io.cleave.control.console;

import io.cleave.control.access.Callers;
import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import java.util.HashMap;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import tools.jackson.databind.JsonNode;

/** Edits a collection's mapping, shows what a remap to it would do, and runs exactly what was shown. */
@Controller
final class RemapPages {

    private final DataApi data;

    RemapPages(DataApi data) {

        this.data = data;
    }

    @GetMapping("/collections/remap")
    String edit(@RequestParam String name, Model model) {
        JsonNode mappings = data.call("GET", "/%s/_mapping".formatted(DataApi.name(name)), null)
                .path(name)
                .path("mappings");
        return page(name, DataApi.pretty(mappings), "", "", model);
    }

    @PostMapping(path = "/collections/remap", params = "preview")
    String preview(
            @RequestParam String name,
            @RequestParam String mappings,
            @RequestParam String settings,
            @RequestParam String pipeline,
            Model model) {
        try {
            JsonNode preview =
                    call(name, "dry_run=true", mappings, settings, pipeline).at("/previews/0");
            model.addAttribute("preview", RemapPreview.of(preview));
        } catch (CleaveException refusal) {
            model.addAttribute("refusal", refusal.reason());
        }
        return page(name, mappings, settings, pipeline, model);
    }

    @PostMapping(path = "/collections/remap", params = "!preview")
    String run(
            @RequestParam String name,
            @RequestParam String mappings,
            @RequestParam String settings,
            @RequestParam String pipeline,
            RedirectAttributes next) {
        String id = call(name, "wait_for_completion=false", mappings, settings, pipeline)
                .at("/operation/id")
                .asString();
        if (!Callers.current().rights().has(Privilege.MONITOR)) {
            return EveryPage.done(next, "The remap has started", "/");
        }
        next.addAttribute("id", id);
        return "redirect:/operations/show";
    }

    private JsonNode call(String name, String query, String mappings, String settings, String pipeline) {
        Map<String, Object> body = new HashMap<>(Map.of("settings", DataApi.parse("text under Settings", settings)));
        if (!mappings.isBlank()) {
            body.put("mappings", DataApi.parse("mapping", mappings));
        }
        if (!pipeline.isBlank()) {
            body.put("pipeline", pipeline.strip());
        }
        return data.call("POST", "/%s/_remap?%s".formatted(DataApi.name(name), query), body);
    }

    private static String page(String name, String mappings, String settings, String pipeline, Model model) {
        model.addAllAttributes(Map.of("name", name, "mappings", mappings, "settings", settings, "pipeline", pipeline));
        return "remap";
    }
}
