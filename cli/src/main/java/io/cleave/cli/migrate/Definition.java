package io.cleave.cli.migrate;

import io.cleave.cli.client.Client;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Something that the source has stored by name, with the body that stores it again. */
record Definition(Kind kind, String name, ObjectNode body) {
    /** In the order in which they are stored, since each may refer to those before it. */
    enum Kind {
        SCRIPT("script", "/_scripts/"),
        PIPELINE("pipeline", "/_ingest/pipeline/"),
        POLICY("lifecycle policy", "/_ilm/policy/"),
        COMPONENT("component template", "/_component_template/"),
        INDEX_TEMPLATE("index template", "/_index_template/"),
        LEGACY_TEMPLATE("legacy template", "/_template/");

        private final String label;
        private final String path;

        Kind(String label, String path) {
            this.label = label;
            this.path = path;
        }

        boolean isTemplate() {
            return compareTo(COMPONENT) >= 0;
        }
    }

    private static final List<String> DATES =
            List.of("created_date", "created_date_millis", "modified_date", "modified_date_millis");

    /** Those that users made, and the pipelines that writes to these indices go through. The rest is for the source's own features. */
    static List<Definition> readAll(Client source, List<SourceIndex> indices) {
        List<Definition> all =
                Stream.of(Kind.values()).flatMap(kind -> read(source, kind)).toList();
        Map<String, Definition> pipelines = all.stream()
                .filter(definition -> definition.kind == Kind.PIPELINE)
                .collect(Collectors.toMap(Definition::name, definition -> definition));
        Set<Definition> used = new HashSet<>();
        Deque<String> names =
                indices.stream().flatMap(SourceIndex::pipelines).collect(Collectors.toCollection(ArrayDeque::new));
        while (!names.isEmpty()) {
            Definition pipeline = pipelines.get(names.pop());
            if (pipeline != null && used.add(pipeline)) {
                pipeline.body
                        .findValues("pipeline")
                        .forEach(call -> names.add(call.path("name").asString("")));
            }
        }
        return all.stream()
                .filter(definition -> definition.isOfUsers() || used.contains(definition))
                .toList();
    }

    private boolean isOfUsers() {
        return !name.startsWith(".")
                && body.findValues("_meta").stream()
                        .noneMatch(meta -> meta.path("managed").asBoolean(false));
    }

    private static Stream<Definition> read(Client source, Kind kind) {
        JsonNode all = SourceIndex.readIfSupported(
                source,
                kind == Kind.SCRIPT
                        ? "/_cluster/state/metadata?filter_path=metadata.stored_scripts"
                        : kind.path.substring(0, kind.path.length() - 1));
        return switch (kind) {
            case SCRIPT ->
                all.at("/metadata/stored_scripts")
                        .propertyStream()
                        .map(named -> of(kind, named.getKey(), wrapped("script", named.getValue())));
            case POLICY ->
                all.propertyStream()
                        .map(named -> of(
                                kind,
                                named.getKey(),
                                wrapped("policy", named.getValue().path("policy"))));
            case PIPELINE, LEGACY_TEMPLATE ->
                all.propertyStream().map(named -> of(kind, named.getKey(), named.getValue()));
            case COMPONENT, INDEX_TEMPLATE -> {
                String key = kind.path.substring(2, kind.path.length() - 1);
                yield all.path(key + "s")
                        .valueStream()
                        .map(named -> of(kind, named.path("name").asString(), named.path(key)));
            }
        };
    }

    static ObjectNode wrapped(String key, JsonNode value) {
        return JsonMapper.shared().createObjectNode().set(key, value);
    }

    private static Definition of(Kind kind, String name, JsonNode json) {
        ObjectNode body = ((ObjectNode) json).remove(DATES);
        // OpenSearch adds the name of the field, which is all that Cleave takes anyway.
        if (body.path("data_stream") instanceof ObjectNode stream
                && stream.at("/timestamp_field/name").asString("").equals("@timestamp")) {
            stream.remove("timestamp_field");
        }
        return new Definition(kind, name, body);
    }

    String path() {
        return kind.path + Client.encode(name);
    }

    @Override
    public String toString() {
        return kind.label + " " + name;
    }
}
