package io.cleave.node.coordination.names;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.access.Privilege;
import io.cleave.model.access.Rights;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.access.Caller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Resolves index expressions against one topology, and within the rights of the request's caller: a name that the caller
 * may not use is refused, and a pattern passes over it. A plain name costs two map look-ups.
 */
@Component
public final class IndexResolver {
    private static final int MOST_REMEMBERED = 64;

    private volatile AliasTable aliasTable = AliasTable.of(Topology.NONE);

    /** All that the targets of an expression depend on, besides the topology. */
    private record Question(String expression, IndexOptions options, Rights rights, Privilege privilege) {}

    /** The targets in the order of their names. No expression, like {@code _all}, means every collection. */
    public List<Target> resolve(Topology topology, @Nullable String expression, IndexOptions options) {
        DocumentCollection plain = expression == null ? null : topology.named(expression);
        Caller caller = Caller.current();
        if (plain != null && !plain.isClosed() && caller.may(caller.onNames(), plain.name())) {
            return List.of(Target.whole(plain));
        }
        String whole = expression == null || expression.isEmpty() ? "_all" : expression;
        List<Target> targets = remembered(topology, whole, options, caller);
        if (!caller.administers() && targets.stream().anyMatch(target -> target.confines(caller))) {
            caller.confine();
        }
        return targets;
    }

    /** The same, for work that must stay with the collections that it began with. */
    public Selection select(Topology topology, @Nullable String expression, IndexOptions options) {
        return Selection.of(resolve(topology, expression, options), expression, options);
    }

    /** A dashboard asks for the same pattern again and again, and matching it takes a look at every collection. */
    private List<Target> remembered(Topology topology, String expression, IndexOptions options, Caller caller) {
        Map<Question, List<Target>> answers = table(topology).answers;
        Question question = new Question(expression, options, caller.identity().rights(), caller.onNames());
        List<Target> targets = answers.get(question);
        if (targets == null) {
            targets = targets(topology, expression, options, caller);
            if (answers.size() >= MOST_REMEMBERED) {
                answers.clear();
            }
            // Date math means something else later.
            if (!expression.contains("<")) {
                answers.put(question, targets);
            }
        }
        return targets;
    }

    private List<Target> targets(Topology topology, String whole, IndexOptions options, Caller caller) {
        Map<String, Target> targets = new TreeMap<>();
        names(topology, whole, options, caller)
                .forEach((name, spelledOut) -> Stream.concat(
                                Stream.ofNullable(topology.named(name)).map(Target::whole),
                                alias(topology, name).stream().map(Alias::target))
                        .filter(target -> (spelledOut || isExpandedTo(target.collection(), options))
                                && isAvailable(target.collection(), options, caller))
                        .forEach(target -> targets.merge(target.collection().name(), target, Target::union)));
        if (targets.isEmpty() && !options.allowNoIndices()) {
            throw notFound(whole);
        }

        return List.copyOf(targets.values());
    }

    private static boolean usesDocuments(Caller caller) {
        return caller.onNames() == Privilege.READ || caller.onNames() == Privilege.WRITE;
    }

    private static boolean isAvailable(DocumentCollection collection, IndexOptions options, Caller caller) {
        if (usesDocuments(caller) && !options.ignoreUnavailable()) {
            requireOpen(collection);
        }
        return !usesDocuments(caller) || !collection.isClosed();
    }

    private static boolean isExpandedTo(DocumentCollection collection, IndexOptions options) {
        return collection.isClosed() ? options.expandClosed() : options.expandOpen();
    }

    public static void requireOpen(DocumentCollection collection) {
        if (collection.isClosed()) {
            throw new CleaveException(ErrorCode.INDEX_CLOSED, "index [%s] is closed".formatted(collection.name()));
        }
    }

    public List<DocumentCollection> collections(Topology topology, @Nullable String expression, IndexOptions options) {
        return resolve(topology, expression, options).stream()
                .map(Target::collection)
                .toList();
    }

    /** A filter can narrow a search and nothing else, so any other use of such an alias needs its collection too. */
    private boolean mayUse(Topology topology, String name, Caller caller) {
        Privilege privilege = caller.onNames();
        return caller.administers()
                || (caller.may(privilege, name)
                        && (privilege == Privilege.READ
                                || alias(topology, name).stream()
                                        .allMatch(alias -> !alias.options().isFiltered()
                                                || caller.may(
                                                        privilege,
                                                        alias.collection().name()))));
    }

    /** The alias on each collection that has it. */
    public List<Alias> alias(Topology topology, String name) {
        return aliases(topology).getOrDefault(name, List.of());
    }

    /** The alias on the collection that takes writes to this name, or null if the name is no alias. */
    public @Nullable Alias writeAlias(Topology topology, String name) {
        List<Alias> aliases = alias(topology, name);
        for (Alias alias : aliases) {
            if (alias.options().takesWrites(aliases.size())) {
                return alias;
            }
        }
        if (aliases.isEmpty()) {
            return null;
        }
        throw Errors.illegalArgument(
                "no write index is defined for alias [%s]. The write index may be explicitly disabled using is_write_index=false or the alias points to multiple indices without one being designated as a write index"
                        .formatted(name));
    }

    /** Every alias, by name. */
    public Map<String, List<Alias>> aliases(Topology topology) {
        return table(topology).byName;
    }

    private AliasTable table(Topology topology) {
        AliasTable table = aliasTable;
        if (table.version != topology.version()) {
            table = AliasTable.of(topology);
            aliasTable = table;
        }
        return table;
    }

    public static CleaveException notFound(String name) {
        return new CleaveException(ErrorCode.INDEX_NOT_FOUND, "no such index [%s]".formatted(name));
    }

    /** The collections and aliases that exist and that the expression names, and whether it spells each out. */
    public Map<String, Boolean> names(Topology topology, String expression, IndexOptions options, Caller caller) {
        Map<String, Boolean> names = new HashMap<>();
        boolean afterPattern = false;
        for (String written : expression.split(",", -1)) {
            String part = DatedNames.resolve(written);
            if (afterPattern && part.startsWith("-")) {
                names.keySet().removeIf(name -> Glob.matches(part.substring(1), name));
            } else if (part.equals("_all") || part.contains("*")) {
                List<String> matches = expand(topology, part, options, caller);
                if (matches.isEmpty() && !options.allowNoIndices()) {
                    throw notFound(part);
                }
                matches.forEach(match -> names.putIfAbsent(match, false));
                afterPattern = true;
            } else if (part.startsWith("_")) {
                throw new CleaveException(
                        ErrorCode.INVALID_INDEX_NAME,
                        "Invalid index name [%s], must not start with '_'.".formatted(part));
            } else if (!mayUse(topology, part, caller)) {
                if (!options.ignoreUnavailable()) {
                    throw caller.lacks(caller.onNames(), part);
                }
            } else if (topology.named(part) != null || aliases(topology).containsKey(part)) {
                names.put(part, true);
            } else if (!options.ignoreUnavailable()) {
                throw notFound(part);
            }
        }
        return names;
    }

    private List<String> expand(Topology topology, String pattern, IndexOptions options, Caller caller) {
        List<String> matches = new ArrayList<>();
        if (!options.expandOpen() && !options.expandClosed()) {
            return matches;
        }
        boolean everything = pattern.equals("_all") || pattern.equals("*");
        boolean hiddenToo = options.expandHidden() || pattern.startsWith(".");
        for (DocumentCollection collection : topology.published()) {
            boolean hidden = CollectionSettings.HIDDEN.in(collection.definition());
            if ((hiddenToo || !hidden)
                    && isExpandedTo(collection, options)
                    && (everything || Glob.matches(pattern, collection.name()))) {
                matches.add(collection.name());
            }
        }
        // Aliases add nothing to every collection, unless they are the caller's only way to some.
        if (!everything || !caller.may(caller.onNames(), "*")) {
            aliases(topology).forEach((name, aliases) -> {
                if ((hiddenToo || !aliases.getFirst().options().isHidden())
                        && (everything || Glob.matches(pattern, name))) {
                    matches.add(name);
                }
            });
        }
        matches.removeIf(name -> !mayUse(topology, name, caller));
        return matches;
    }

    private record AliasTable(long version, Map<String, List<Alias>> byName, Map<Question, List<Target>> answers) {
        static AliasTable of(Topology topology) {
            Map<String, List<Alias>> byName = new TreeMap<>();
            for (String id : topology.collectionIds().values()) {
                DocumentCollection collection = topology.collection(id);
                collection
                        .definition()
                        .aliases()
                        .forEach((name, body) -> byName.computeIfAbsent(name, _ -> new ArrayList<>())
                                .add(new Alias(name, collection, body)));
            }
            return new AliasTable(topology.version(), Collections.unmodifiableMap(byName), new ConcurrentHashMap<>());
        }
    }
}
