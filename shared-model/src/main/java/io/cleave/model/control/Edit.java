package io.cleave.model.control;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.cleave.model.definition.Definition;
import io.cleave.model.topology.Topology;
import java.util.Map;
import java.util.Set;

/** A change to the topology that a user asked a data node for. Sending one twice is harmless. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "edit")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Edit.CreateCollection.class, name = "createCollection"),
    @JsonSubTypes.Type(value = Edit.DeleteCollection.class, name = "deleteCollection"),
    @JsonSubTypes.Type(value = Edit.Redefine.class, name = "redefine"),
    @JsonSubTypes.Type(value = Edit.ExtendRemap.class, name = "extendRemap"),
    @JsonSubTypes.Type(value = Edit.PutEntry.class, name = "putEntry"),
    @JsonSubTypes.Type(value = Edit.RemoveEntry.class, name = "removeEntry"),
    @JsonSubTypes.Type(value = Edit.Precondition.class, name = "precondition")
})
public sealed interface Edit {
    /** The sender makes the id, so that a repeat is told from a second collection of the same name. */
    record CreateCollection(String id, String name, int shards, Definition definition) implements Edit {}

    record DeleteCollection(String id) implements Edit {}

    /** Fails as a concurrent edit unless the definition is the stored one, or the version that follows it. */
    record Redefine(String id, Definition definition) implements Edit {}

    /**
     * Adds fields to the mapping that a remap builds, before its cut-over.
     *
     * @param seen the version of the definition, at any other of which it fails as a concurrent edit
     */
    record ExtendRemap(String id, long seen, Map<String, Object> mapping) implements Edit {}

    record PutEntry(String key, Map<String, Object> value) implements Edit {}

    record RemoveEntry(String key) implements Edit {}

    /**
     * Ends a list of edits whose sender checked more than they change, such as that an alias has one write index. It fails
     * the list as a concurrent edit if another such list has come first.
     *
     * @param seen the catalog's revision when the edits were planned
     * @param next its revision after them, which is the same if they can spoil no other plan
     * @param aliases names that no collection may have
     */
    record Precondition(String seen, String next, Set<String> aliases) implements Edit {
        public static final String ENTRY = "catalog";
        private static final String REVISION = "revision";

        public static String revisionOf(Topology topology) {
            return String.valueOf(
                    topology.entries().getOrDefault(ENTRY, Map.of()).getOrDefault(REVISION, ""));
        }

        /** Whether the topology, with the other edits applied, is as their sender expected. */
        public boolean holdsIn(Topology topology) {
            String revision = revisionOf(topology);
            return (revision.equals(seen) || revision.equals(next))
                    && aliases.stream().allMatch(alias -> topology.named(alias) == null);
        }

        public Map<String, Object> nextEntry() {
            return Map.of(REVISION, next);
        }
    }
}
