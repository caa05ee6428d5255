package io.cleave.cli.migrate;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.Reply;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Finds what Cleave would refuse, through its simulations, which store nothing. */
record Trial(Client source, Client cleave, Problems problems) {
    void check(Definition definition) {
        switch (definition.kind()) {
            case PIPELINE ->
                problems.accept(
                        definition,
                        cleave.send(
                                "POST",
                                "/_ingest/pipeline/_simulate",
                                Map.of("pipeline", definition.body(), "docs", List.of(Map.of("_source", Map.of())))));
            // A component may use the analysers of another, so each is tried as part of the templates that have it.
            case INDEX_TEMPLATE ->
                check(
                        definition,
                        source.send(
                                        "POST",
                                        "/_index_template/_simulate/" + Client.encode(definition.name()),
                                        "application/json",
                                        new byte[0])
                                .ok()
                                .path("template"));
            case LEGACY_TEMPLATE ->
                check(definition, definition.body().deepCopy().retain("settings", "mappings", "aliases"));
            case SCRIPT, POLICY, COMPONENT -> {}
        }
    }

    void check(SourceIndex index) {
        check(
                index.name(),
                Definition.wrapped("settings", index.settings())
                        .set("mappings", index.mapping())
                        .set("aliases", index.aliases()));
    }

    /** A refusal names only the first fault, so the fields are then tried apart. */
    private void check(Object subject, JsonNode template) {
        Set<String> reasons = new LinkedHashSet<>();
        refusal(template).ifPresent(first -> {
            reasons.add(first);
            JsonNode settings =
                    refusal(Map.of("settings", template.path("settings"))).isEmpty()
                            ? template.path("settings")
                            : JsonMapper.shared().createObjectNode();
            addFaults("", template.path("mappings"), settings, reasons);
        });
        reasons.forEach(reason -> problems.add(subject, "refused: " + reason));
    }

    private void addFaults(String prefix, JsonNode object, JsonNode settings, Set<String> reasons) {
        object.path("properties").properties().forEach(field -> {
            JsonNode mapping = field.getValue();
            if (mapping.has("properties")) {
                addFaults(prefix + field.getKey() + ".", mapping, settings, reasons);
            } else if (!mapping.has("path")) {
                refusal(Map.of(
                                "settings",
                                settings,
                                "mappings",
                                Map.of("properties", Map.of(prefix + field.getKey(), mapping))))
                        .ifPresent(reasons::add);
            }
        });
    }

    private Optional<String> refusal(Object template) {
        Reply reply = cleave.send(
                "POST",
                "/_index_template/_simulate",
                Map.of("index_patterns", "import-trial", "priority", Integer.MAX_VALUE, "template", template));
        if (reply.status() == 400) {
            return Optional.of(reply.reason().replaceFirst("^.*?\\[simulated].*?: ", ""));
        }
        var _ = reply.ok();
        return Optional.empty();
    }
}
