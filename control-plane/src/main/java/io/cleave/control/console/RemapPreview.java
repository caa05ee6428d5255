package io.cleave.control.console;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A remap's dry run on one collection, as text for its page. The example is empty unless there is a pipeline. */
public record RemapPreview(
        List<Change> changes,
        int tried,
        List<String> misfits,
        String exampleBefore,
        String exampleAfter,
        long seconds,
        long diskBytes) {
    /** What is absent is empty. */
    public record Change(String name, String from, String to) {
        static Change of(String name, JsonNode change) {
            Function<JsonNode, String> shown = value -> value.isNull() ? "" : value.toString();
            return new Change(
                    name.isEmpty() ? "(the mapping)" : name,
                    shown.apply(change.path("from")),
                    shown.apply(change.path("to")));
        }
    }

    static RemapPreview of(JsonNode preview) {
        return new RemapPreview(
                Stream.concat(
                                preview.at("/changes/fields")
                                        .valueStream()
                                        .map(change ->
                                                Change.of(change.path("field").asString(), change)),
                                preview.at("/changes/settings")
                                        .valueStream()
                                        .map(change ->
                                                Change.of(change.path("setting").asString(), change)))
                        .toList(),
                preview.at("/sample/documents").asInt(),
                preview.at("/sample/misfits")
                        .valueStream()
                        .map(JsonNode::asString)
                        .toList(),
                preview.at("/sample/example/before").asString(""),
                preview.at("/sample/example/after").asString(""),
                preview.at("/estimate/seconds").asLong(),
                preview.at("/estimate/disk_bytes").asLong());
    }
}
