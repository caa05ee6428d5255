package io.cleave.cli.load;

import java.util.Collection;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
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
