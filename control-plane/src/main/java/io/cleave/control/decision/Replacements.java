package io.cleave.control.decision;

import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Succession;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.Refusal;
import io.cleave.control.state.Draft;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.lifecycle.LifecycleState;
import io.cleave.model.topology.CollectionMarks;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Hands a name from one collection to another, and back. Settings and aliases stay with the name. */
public final class Replacements {
    private Replacements() {}

    /** Swaps a collection with the one that it replaced, and records that as an operation. */
    public static void rollBack(Draft draft, DocumentCollection serving, String operationId, @Nullable String reason) {
        Topology topology = draft.topology();
        String previousName = Succession.previousName(serving.name());
        DocumentCollection previous = topology.named(previousName);
        if (previous == null || !CollectionMarks.wasDisplaced(previous, topology)) {
            throw Refusal.of("[%s] cannot be rolled back: %s"
                    .formatted(
                            serving.name(),
                            previous == null
                                    ? "there is no [%s]".formatted(previousName)
                                    : "no merge left [%s] there".formatted(previousName)));
        }
        Succession.requireDisplaceable(serving, topology);
        if (Health.of(topology, previous).status() == Health.Colour.RED) {
            throw Refusal.of("[%s] cannot be rolled back: %s"
                    .formatted(
                            serving.name(),
                            Health.reasons(topology, List.of(previous)).getFirst()));
        }
        Definition own = serving.definition().withSchemaOf(previous.definition());
        Map<String, AliasOptions> aliases = new TreeMap<>(previous.definition().aliases());
        aliases.putAll(own.aliases());
        // It is kept for as long as the other was to be, and for good if the user has taken that one's date away.
        Instant expiration = Ageing.expiration(previous)
                .map(date -> draft.now()
                        .plus(Duration.between(Ageing.created(serving), date).abs()))
                .orElse(null);
        replace(
                draft,
                serving,
                expiration,
                previous,
                new Definition(
                        own.version(), previous.definition().replicas(), own.settings(), own.mapping(), aliases));
        draft.submit(
                operationId,
                "ROLLBACK",
                reason,
                List.of(Task.queued(operationId, serving, new Goal.Rollback()).at(new Progress.Completed())));
    }

    /** The incumbent becomes {@code NAME-previous}, under no policy that could delete it before its time. */
    static void replace(
            Draft draft,
            DocumentCollection incumbent,
            @Nullable Instant expiration,
            DocumentCollection successor,
            Definition definition) {
        Definition old = incumbent.definition();
        Map<String, Object> settings = Ageing.withoutLifecycle(old.settings());
        settings.remove(Definition.PROVIDED_NAME);
        if (expiration != null) {
            settings.put(Ageing.EXPIRATION_DATE, Long.toString(expiration.toEpochMilli()));
        }
        String previousName = Succession.previousName(incumbent.name());
        draft.putAll(List.of(
                incumbent
                        .withDefinition(
                                new Definition(old.version() + 1, old.replicas(), settings, old.mapping(), Map.of()))
                        .publishedAs(previousName),
                published(successor, incumbent.name(), definition, draft.now())));
        draft.putInEntry(CollectionMarks.DISPLACED, previousName, incumbent.id());
        draft.removeEntry(LifecycleState.ENTRY_PREFIX + successor.id());
        Editor.reviseCatalog(draft);
    }

    /** The collection under this name and definition, with an age that counts from now. */
    static DocumentCollection published(
            DocumentCollection collection, String name, Definition definition, Instant now) {
        long version = collection.definition().version() + 1;
        return collection
                .withDefinition(new Definition(
                        version,
                        definition.replicas(),
                        Ageing.withAgeFrom(now, definition.settings()),
                        definition.mapping(),
                        definition.aliases()))
                .publishedAs(name);
    }
}
