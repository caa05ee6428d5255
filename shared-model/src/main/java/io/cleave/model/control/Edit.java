package io.cleave.model.control;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.cleave.model.topology.Definition;
import java.util.Map;

/** A change to the topology that a user asked a data node for. Sending one twice is harmless. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "edit")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Edit.CreateCollection.class, name = "createCollection"),
    @JsonSubTypes.Type(value = Edit.DeleteCollection.class, name = "deleteCollection"),
    @JsonSubTypes.Type(value = Edit.Redefine.class, name = "redefine"),
    @JsonSubTypes.Type(value = Edit.PutEntry.class, name = "putEntry"),
    @JsonSubTypes.Type(value = Edit.RemoveEntry.class, name = "removeEntry")
})
public sealed interface Edit {
    /** The sender makes the id, so that a repeat is told from a second collection of the same name. */
    record CreateCollection(String id, String name, int shards, Definition definition) implements Edit {}

    record DeleteCollection(String id) implements Edit {}

    /** Fails as a concurrent edit unless the definition is the stored one, or the version that follows it. */
    record Redefine(String id, Definition definition) implements Edit {}

    record PutEntry(String key, Map<String, Object> value) implements Edit {}

    record RemoveEntry(String key) implements Edit {}
}
