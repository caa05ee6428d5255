package io.cleave.cli.load;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** The mapping that the collection has already. It always overrules what the files suggest. */
record KnownFields(JsonNode mapping) {
    static final KnownFields NONE = new KnownFields(MissingNode.getInstance());

    /** Missing if the field is not mapped. */
    JsonNode definitionOf(String path) {
        JsonNode definition = mapping;
        for (String part : path.split("\\.", -1)) {
            definition = definition.path("properties").path(part);
        }
        return definition;
    }

    Collection<String> names() {
        return mapping.path("properties").propertyNames();
    }

    /** How many fields the mapping has once these are in it, counting objects and multi-fields as its limit does. */
    int countWith(Map<String, FieldType> fields) {
        Set<String> paths = new HashSet<>();
        collect("", mapping, paths);
        fields.forEach((path, type) -> {
            if (!paths.contains(path)) {
                for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                    paths.add(path.substring(0, dot));
                }
                paths.add(path);
                collect(path + ".", JsonMapper.shared().valueToTree(type.definition()), paths);
            }
        });
        return paths.size();
    }

    private static void collect(String prefix, JsonNode definition, Set<String> paths) {
        for (String kind : List.of("properties", "fields")) {
            definition.path(kind).properties().forEach(field -> {
                paths.add(prefix + field.getKey());
                collect(prefix + field.getKey() + ".", field.getValue(), paths);
            });
        }
    }

    /** Whether the field is new, and the mapping has no rule of its own for new fields there. */
    boolean leavesOpen(String path) {
        JsonNode level = mapping;
        for (String part : path.split("\\.", -1)) {
            if (!level.path("dynamic").asString("true").equals("true")
                    || !level.path("enabled").asBoolean(true)
                    || !Set.of("object", "nested").contains(level.path("type").asString("object"))) {
                return false;
            }
            level = level.path("properties").path(part);
        }
        return level.isMissingNode()
                && mapping.path("dynamic_templates").isEmpty()
                && Stream.of("date_detection", "numeric_detection", "dynamic_date_formats")
                        .noneMatch(mapping::has);
    }
}
