package io.cleave.control.decision;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.CopyPlanner;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ReplicaExpansion;
import io.cleave.control.placement.Usage;
import io.cleave.control.state.Draft;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Generations;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.RateLimit;
import io.cleave.model.topology.SnapshotHold;
import io.cleave.model.topology.Topology;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Applies the edits that data nodes send on behalf of users. Applying one twice changes nothing. */
public final class Editor {
    public static final int MAX_REPLICAS = 1023;

    private final Draft draft;
    private final Usage usage;

    public Editor(Draft draft, Usage usage) {
        this.draft = draft;
        this.usage = usage;
    }

    public void apply(Edit edit) {
        switch (edit) {
            case Edit.CreateCollection create -> create(create);
            case Edit.DeleteCollection(String id) -> {
                requireNoSnapshot(id);
                delete(draft, id);
            }
            case Edit.Redefine(String id, Definition definition) ->
                redefine(draft.topology().collection(id), definition);
            case Edit.ExtendRemap extension -> extend(draft.topology().collection(extension.id()), extension);
            case Edit.PutEntry(String key, Map<String, Object> value) -> {
                if (key.equals(ClusterSettings.ENTRY)) {
                    var _ = new ClusterSettings(value);
                    for (RateLimit limit : RateLimit.values()) {
                        var _ = limit.in(value);
                    }
                }
                draft.putEntry(key, value);
            }
            case Edit.RemoveEntry(String key) -> draft.removeEntry(key);
            case Edit.Precondition precondition -> {
                if (!precondition.holdsIn(draft.topology())) {
                    throw new CleaveException(
                            ErrorCode.CONCURRENT_EDIT,
                            "another request changed the aliases, templates or settings first");
                }
                if (!precondition.next().equals(precondition.seen())) {
                    draft.putEntry(Edit.Precondition.ENTRY, precondition.nextEntry());
                }
            }
        }
    }

    private void requireNoSnapshot(String id) {
        DocumentCollection collection = draft.topology().collections().get(id);
        // A snapshot has read nothing of one that is being made, and may be waiting for a restore that cannot end.
        if (collection != null && !collection.isBeingMade()) {
            SnapshotHold.on(draft.topology(), id).ifPresent(hold -> {
                throw new CleaveException(
                        ErrorCode.SNAPSHOT_IN_PROGRESS,
                        "[%s] cannot be deleted while %s reads it; wait for that, or delete the snapshot"
                                .formatted(collection.name(), hold.label()));
            });
        }
    }

    /** Has data nodes plan again the edits that they planned on the names and aliases as they were. */
    static void reviseCatalog(Draft draft) {
        String seen = Edit.Precondition.revisionOf(draft.topology());
        draft.putEntry(
                Edit.Precondition.ENTRY,
                new Edit.Precondition(seen, UUID.randomUUID().toString(), Set.of()).nextEntry());
    }

    private void create(Edit.CreateCollection edit) {
        Topology topology = draft.topology();
        if (topology.collections().containsKey(edit.id())
                || topology.deletedCollectionIds().contains(edit.id())) {
            return;
        }
        DocumentCollection namesake = topology.named(edit.name());
        if (namesake != null) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_ALREADY_EXISTS,
                    "index [%s/%s] already exists".formatted(edit.name(), namesake.id()));
        }
        requireRange("index.number_of_shards", edit.shards(), 1, DocumentCollection.MAX_SHARDS);
        validate(edit.definition());
        Definition asked = edit.definition();
        Definition definition = new Definition(
                asked.version(),
                ReplicaExpansion.replicas(topology, asked, _ -> ChronoUnit.FOREVER.getDuration()),
                asked.settings(),
                asked.mapping(),
                asked.aliases());
        List<Placement> layout = CopyPlanner.create(draft.survey(usage), edit.name(), edit.shards(), definition);
        draft.put(DocumentCollection.create(edit.id(), edit.name(), definition, layout));
    }

    /** Fails the collection's tasks, and takes with it a copy that was being made from it. */
    static void delete(Draft draft, String id) {
        if (draft.topology().deletedCollectionIds().contains(id)) {
            return;
        }
        String reason = "the collection [%s] was deleted"
                .formatted(draft.topology().collection(id).name());
        for (Task task : draft.operations().queue(id)) {
            if (task.progress() instanceof Progress.Staging && task.goal() instanceof Goal.Copy goal) {
                delete(draft, goal.copy().id());
            }
            draft.put(task.at(new Progress.Failed(ErrorCode.INDEX_NOT_FOUND, reason)));
        }
        draft.deleteCollection(id);
    }

    private void redefine(DocumentCollection collection, Definition definition) {
        Definition stored = collection.definition();
        if (definition.equals(stored)) {
            return;
        }
        if (definition.version() != stored.version() + 1) {
            throw new CleaveException(
                    ErrorCode.CONCURRENT_EDIT,
                    "the definition of [%s] is at version %d, so version %d cannot follow it"
                            .formatted(collection.name(), stored.version(), definition.version()));
        }
        validate(definition);
        if (collection.shards().anyMatch(shard -> shard.range().cutsValue()) && definition.needsWholeRoutingValues()) {
            throw Refusal.of("a routing value of [%s] lies on several shards, so a join field must be added by a remap"
                    .formatted(collection.name()));
        }
        draft.put(collection.withDefinition(definition));
    }

    private void extend(DocumentCollection collection, Edit.ExtendRemap extension) {
        Generations.Incoming pending = collection.generations().pending();
        if (pending == null || collection.definition().version() != extension.seen()) {
            throw new CleaveException(
                    ErrorCode.CONCURRENT_EDIT, "the remap of [%s] has changed meanwhile".formatted(collection.name()));
        }
        draft.put(collection.withRemap(pending.remap().withMapping(extension.mapping())));
    }

    /** Refuses what no collection may have. */
    public static void validate(Definition definition) {
        requireRange("index.number_of_replicas", definition.replicas(), 0, MAX_REPLICAS);
        var _ = Policy.of(definition);
        var _ = CollectionSettings.AUTO_EXPAND.in(definition);
    }

    private static void requireRange(String setting, int value, int min, int max) {
        if (value < min || value > max) {
            throw Refusal.of("[%s] must be from %d to %d, not %d".formatted(setting, min, max, value));
        }
    }
}
