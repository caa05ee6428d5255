package io.cleave.node.coordination.catalog;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.IndexResolver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Changes to aliases, and the collections that come or go with them, gathered so that they commit as one. */
public final class AliasChanges {
    private final Topology topology;
    private final IndexResolver resolver;
    /** The aliases that each touched collection will have, by its name. */
    private final Map<String, Map<String, AliasOptions>> touched = new TreeMap<>();

    private final Map<String, Edit.CreateCollection> created = new TreeMap<>();
    private final Map<String, Edit.DeleteCollection> deleted = new TreeMap<>();
    private final Set<String> added = new TreeSet<>();
    private final Map<String, Map<String, Object>> newSettings = new TreeMap<>();

    public AliasChanges(Topology topology, IndexResolver resolver) {
        this.topology = topology;
        this.resolver = resolver;
    }

    /** The object may hold nothing else that is unread. */
    public static AliasOptions readOptions(Options given) {
        String routing = given.string("routing", "");
        String indexRouting = given.string("index_routing", routing);
        String searchRouting = given.string("search_routing", routing);
        if (indexRouting.contains(",")) {
            throw Errors.illegalArgument("an alias may have only one index routing, not [%s]".formatted(indexRouting));
        }
        AliasOptions options = new AliasOptions(
                given.map("filter"),
                indexRouting.isEmpty() ? null : indexRouting,
                searchRouting.isEmpty() ? null : searchRouting,
                given.has("is_write_index") ? given.flag("is_write_index", false) : null,
                given.has("is_hidden") ? given.flag("is_hidden", false) : null,
                false);
        given.done();
        return options;
    }

    void create(Edit.CreateCollection creation) {
        created.put(creation.name(), creation);
        touched.put(creation.name(), new TreeMap<>());
    }

    String createdName() {
        return created.keySet().iterator().next();
    }

    /** Gives a collection a setting in the same commit. */
    void set(String collection, String setting, String value) {
        var _ = aliasesOf(collection);
        newSettings.computeIfAbsent(collection, _ -> new TreeMap<>()).put(setting, value);
    }

    void addToStream(String collection, String stream, boolean takesWrites) {
        add(collection, stream, AliasOptions.ofStream(takesWrites));
    }

    /** Gives the new collection an alias of the one before. The template's own wins, and a filter may name fields that are yet to be mapped. */
    void handOn(String old, String alias, AliasOptions options) {
        Map<String, AliasOptions> next = aliasesOf(createdName());
        next.putIfAbsent(alias, options);
        if (options.takesWrites(resolver.alias(topology, alias).size())) {
            next.computeIfPresent(alias, (_, own) -> own.withWriteIndex(true));
            aliasesOf(old).put(alias, options.withWriteIndex(false));
        }
        added.add(alias);
    }

    public void delete(DataStream stream) {
        stream.collections().forEach(this::drop);
    }

    public void delete(DocumentCollection collection) {
        Ageing.streamWrittenTo(collection).ifPresent(stream -> {
            throw Errors.illegalArgument("index [%s] is the write index for data stream [%s] and cannot be deleted"
                    .formatted(collection.name(), stream));
        });
        drop(collection);
    }

    private void drop(DocumentCollection collection) {
        Blocks.requireChangeable(collection);
        deleted.put(collection.name(), new Edit.DeleteCollection(collection.id()));
    }

    public void add(String collection, String alias, AliasOptions body) {
        requireAddable(collection, alias, body);
        aliasesOf(collection).put(alias, body);
        added.add(alias);
    }

    /** Refuses aliases that a new collection of this name and definition could not have. */
    public void checkForNew(String name, Definition definition, Map<String, AliasOptions> aliases) {
        create(new Edit.CreateCollection("", name, 1, definition));
        aliases.forEach((alias, options) -> add(name, alias, options));
        added.forEach(this::check);
    }

    void requireAddable(String collection, String alias, AliasOptions body) {
        Names.checkAlias(alias);
        List<Alias> namesakes = resolver.alias(topology, alias);
        if (!namesakes.isEmpty() && DataStream.isOne(namesakes.getFirst()) != body.stream()) {
            throw new CleaveException(
                    ErrorCode.INVALID_ALIAS_NAME,
                    "Invalid alias name [%s]: an alias and a data stream cannot share a name".formatted(alias));
        }

        if (body.isFiltered()) {
            Definition definition = definition(collection);
            QueryContext.validate(Mapping.of(definition.settings(), definition.mapping()), body.filter());
        }
    }

    /** Whether any alias was removed. A data stream never is. */
    public boolean remove(String collection, Predicate<String> aliases) {
        return aliasesOf(collection)
                .entrySet()
                .removeIf(alias -> aliases.test(alias.getKey()) && !alias.getValue().stream());
    }

    private Map<String, AliasOptions> aliasesOf(String collection) {
        return touched.computeIfAbsent(
                collection, name -> new TreeMap<>(definition(name).aliases()));
    }

    private Definition definition(String collection) {
        Edit.CreateCollection creation = created.get(collection);
        return creation != null ? creation.definition() : stored(collection).definition();
    }

    private DocumentCollection stored(String collection) {
        return requireNonNull(topology.named(collection));
    }

    /** The edits, if what they lead to is sound. */
    public List<Edit> edits() {
        added.forEach(this::check);
        List<Edit> edits = new ArrayList<>(deleted.values());
        touched.forEach((name, aliases) -> {
            Definition old = definition(name);
            Edit.CreateCollection creation = created.get(name);
            if (creation != null) {
                edits.add(new Edit.CreateCollection(creation.id(), name, creation.shards(), with(name, 0, aliases)));
            } else if (!deleted.containsKey(name)
                    && (!aliases.equals(old.aliases()) || newSettings.containsKey(name))) {
                Blocks.requireChangeable(stored(name));
                edits.add(new Edit.Redefine(stored(name).id(), with(name, 1, aliases)));
            }
        });
        return edits;
    }

    private Definition with(String name, int steps, Map<String, AliasOptions> aliases) {
        Definition old = definition(name);
        Map<String, Object> settings = Settings.changed(old.settings(), newSettings.getOrDefault(name, Map.of()));
        return new Definition(old.version() + steps, old.replicas(), settings, old.mapping(), aliases);
    }

    private void check(String alias) {
        if (created.containsKey(alias) || (topology.named(alias) != null && !deleted.containsKey(alias))) {
            throw new CleaveException(
                    ErrorCode.INVALID_ALIAS_NAME,
                    "Invalid alias name [%s]: an index exists with the same name as the alias".formatted(alias));
        }
        Map<String, AliasOptions> bodies = new TreeMap<>();
        resolver.alias(topology, alias)
                .forEach(each -> bodies.put(each.collection().name(), each.options()));
        touched.forEach((name, aliases) -> bodies.compute(name, (_, _) -> aliases.get(alias)));
        bodies.keySet().removeAll(deleted.keySet());
        bodies.values().removeIf(body -> !body.isWriteIndex());
        if (bodies.size() > 1) {
            throw Errors.illegalArgument(
                    "alias [%s] has more than one write index %s".formatted(alias, bodies.keySet()));
        }
    }
}
