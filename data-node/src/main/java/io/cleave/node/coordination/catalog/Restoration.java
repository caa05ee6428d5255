package io.cleave.node.coordination.catalog;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.mapping.AnalysisChanges;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Policy;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Restore;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.scripts.StoredScripts;
import io.cleave.node.storage.index.StoredSynonyms;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The changes to the catalog that backups make. */
@Component
public final class Restoration {
    /** The entries that are a snapshot's global state. Secrets, and what describes one cluster's nodes, stay out. */
    private static final List<String> GLOBAL_PREFIXES = List.of(
            "template/",
            "index_template/",
            "component_template/",
            "pipeline/",
            StoredScripts.PREFIX,
            StoredSynonyms.PREFIX,
            Policy.ENTRY_PREFIX);

    /**
     * A collection to make.
     *
     * @param stream the data stream that it is to be part of
     * @param definition as the snapshot has it
     */
    public record Restored(
            String id, String name, @Nullable String stream, int shards, Definition definition, Restore origin) {
        boolean isRenamed() {
            return !name.equals(origin.collection());
        }
    }

    /** Which of their saved aliases the restored collections get. */
    public enum Aliases {
        ALL,
        /** All but those that still have the original of a renamed collection, and would show each document twice. */
        UNLESS_DOUBLING,
        NONE
    }

    /** How the restored collections differ from the saved ones. The settings may hold another number of shards. */
    public record Adjustments(Map<String, Object> settings, List<String> ignoredSettings, Aliases aliases) {}

    private final Catalog catalog;
    private final IndexResolver resolver;

    Restoration(Catalog catalog, IndexResolver resolver) {
        this.catalog = catalog;
        this.resolver = resolver;
    }

    public static Map<String, Map<String, Object>> globalState(Topology topology) {
        Map<String, Map<String, Object>> entries = new TreeMap<>(topology.entries());
        entries.keySet().removeIf(key -> !isGlobal(key));
        return entries;
    }

    private static boolean isGlobal(String key) {
        return GLOBAL_PREFIXES.stream().anyMatch(key::startsWith);
    }

    /** Commits one edit, and says whether every node has it. */
    public boolean edit(Edit edit, Deadline deadline) {
        return catalog.change(_ -> List.of(edit), deadline);
    }

    /** Has every node see the aliases and streams that finished restores have joined. */
    public void spread() {
        catalog.spread(Deadline.NEVER);
    }

    /** Creates all the collections or none. Entries of the global state replace those of the same name. */
    public void restore(
            List<Restored> collections,
            Adjustments adjustments,
            Map<String, Map<String, Object>> globalState,
            Deadline deadline) {
        if (collections.stream().map(Restored::name).distinct().count() < collections.size()) {
            throw Errors.illegalArgument("the renaming gives two indices one name");
        }
        catalog.commit(
                topology -> {
                    AliasChanges changes = new AliasChanges(topology, resolver);
                    List<Edit> edits = new ArrayList<>();
                    RestoredMemberships memberships =
                            new RestoredMemberships(topology, resolver, collections, adjustments.aliases);
                    for (Restored collection : collections) {
                        DocumentCollection namesake = topology.named(collection.name);
                        if (namesake != null && namesake.isClosed()) {
                            changes.delete(namesake);
                        } else {
                            requireFree(topology, collection.name);
                        }
                        if (collection.stream != null && collection.isRenamed()) {
                            requireFree(topology, collection.stream);
                        }
                        Edit.CreateCollection creation =
                                creation(collection, memberships.settings(collection, Instant.now()), adjustments);
                        requireSynonyms(creation, topology, globalState);
                        changes.create(creation);
                        Map<String, AliasOptions> later = new TreeMap<>();
                        memberships.aliases(collection).forEach((alias, body) -> {
                            if (memberships.isInUse(alias)) {
                                changes.requireAddable(collection.name, alias, body);
                                later.put(alias, body);
                            } else {
                                changes.add(collection.name, alias, body);
                            }
                        });
                        edits.add(new Edit.PutEntry(
                                Restore.keyOf(collection.id),
                                collection.origin.joining(later).toEntry()));
                    }
                    globalState.forEach((key, value) -> {
                        if (isGlobal(key)) {
                            edits.add(new Edit.PutEntry(key, value));
                        }
                    });
                    edits.addAll(changes.edits());
                    return edits;
                },
                deadline);
        catalog.spread(deadline);
    }

    private void requireFree(Topology topology, String name) {
        Names.checkCollection(name);
        if (topology.named(name) != null || !resolver.alias(topology, name).isEmpty()) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_ALREADY_EXISTS,
                    "cannot restore index [%s], since the name is taken; close or delete that one, or give [rename_pattern] and [rename_replacement]"
                            .formatted(name));
        }
    }

    private static void requireSynonyms(
            Edit.CreateCollection creation, Topology topology, Map<String, Map<String, Object>> globalState) {
        for (String set : Analysis.synonymSetsIn(creation.definition().settings())) {
            if (!StoredSynonyms.BY_ID.exists(topology, set)
                    && !globalState.containsKey(StoredSynonyms.BY_ID.key(set))) {
                throw Errors.illegalArgument(
                        "[%s] needs the synonyms set [%s]; store it first, or give [include_global_state]"
                                .formatted(creation.name(), set));
            }
        }
    }

    private static Edit.CreateCollection creation(
            Restored collection, Map<String, Object> own, Adjustments adjustments) {
        Map<String, Object> change = Settings.flatten(adjustments.settings, "index.");
        Object count =
                Objects.requireNonNullElse(change.remove(IndexSettings.SHARDS), Integer.toString(collection.shards));
        adjustments.ignoredSettings.forEach(name -> change.putIfAbsent(name, Settings.RESET));
        change.replaceAll((_, value) -> Settings.RESET.equals(value) ? null : value);
        Definition saved = collection.definition;
        Map<String, Object> settings = new TreeMap<>(own);
        settings.remove(CollectionSettings.CLOSED.name());
        settings.put(IndexSettings.REPLICAS, Integer.toString(saved.replicas()));
        // The documents were indexed under the fixed settings, so those cannot change here either.
        settings = Settings.changed(settings, IndexSettings.parseChange(change));
        int shards = IndexSettings.parseCount(IndexSettings.SHARDS, count);
        int replicas = IndexSettings.removeCount(settings, IndexSettings.REPLICAS);
        AnalysisChanges.check(saved.settings(), settings, saved.mapping());
        return new Edit.CreateCollection(
                collection.id,
                collection.name,
                shards,
                new Definition(1, replicas, settings, saved.mapping(), Map.of()));
    }
}
