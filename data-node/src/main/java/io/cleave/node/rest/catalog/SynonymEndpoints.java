package io.cleave.node.rest.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.SynonymSets;
import io.cleave.engine.schema.analysis.Synonyms;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.Names;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.index.Mappings;
import io.cleave.node.storage.index.StoredSynonyms;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Sets of synonyms. A change is answered once every node searches with it. */
@Component
final class SynonymEndpoints implements Endpoints {
    private static final int MAX_RULES = 100_000;
    private static final int MAX_PAGE = 10_000;

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final Mappings mappings;

    SynonymEndpoints(Topologies topologies, IndexResolver resolver, Catalog catalog, Mappings mappings) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
        this.mappings = mappings;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::list, "GET /_synonyms")
                .add(Need.ADMINISTER, this::getSet, "GET /_synonyms/{set}")
                .add(Need.ADMINISTER, this::putSet, "PUT /_synonyms/{set}")
                .add(Need.ADMINISTER, this::deleteSet, "DELETE /_synonyms/{set}")
                .add(Need.ADMINISTER, this::getRule, "GET /_synonyms/{set}/{rule}")
                .add(Need.ADMINISTER, this::putRule, "PUT /_synonyms/{set}/{rule}")
                .add(Need.ADMINISTER, this::deleteRule, "DELETE /_synonyms/{set}/{rule}")
                .add(Need.MANAGE, this::reload, "GET,POST /{index}/_reload_search_analyzers");
    }

    private static SortedMap<String, String> rulesOf(Topology topology, String set) {
        SortedMap<String, String> rules = StoredSynonyms.BY_ID.named(topology, set);
        if (rules == null) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "synonyms set [%s] not found".formatted(set));
        }
        return rules;
    }

    private static String ruleOf(Topology topology, String set, String id) {
        String rule = rulesOf(topology, set).get(id);
        if (rule == null) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "synonym rule [%s] not found".formatted(id));
        }
        return rule;
    }

    private static <T> Handler.Work page(
            Request request, String key, Supplier<Map<String, T>> all, BiFunction<String, T, Object> shown) {
        int from = request.integer("from", 0);
        int size = request.integer("size", 10);
        if (from < 0 || size < 0 || size > MAX_PAGE) {
            throw Errors.invalid("[from] cannot be negative, and [size] must be from 0 to " + MAX_PAGE);
        }
        return () -> {
            Map<String, T> entries = all.get();
            return Response.of(Map.of(
                    "count",
                    entries.size(),
                    key,
                    entries.entrySet().stream()
                            .skip(from)
                            .limit(size)
                            .map(entry -> shown.apply(entry.getKey(), entry.getValue()))
                            .toList()));
        };
    }

    private Handler.Work list(Request request) {
        return page(
                request,
                "results",
                () -> StoredSynonyms.BY_ID.all(topologies.current()),
                (set, rules) -> Map.of("synonyms_set", set, "count", rules.size()));
    }

    private Handler.Work getSet(Request request) {
        return page(
                request,
                "synonyms_set",
                () -> rulesOf(topologies.current(), request.variable("set")),
                SynonymEndpoints::shown);
    }

    private static Object shown(String id, String rule) {
        return Map.of("id", id, "synonyms", rule);
    }

    private Handler.Work getRule(Request request) {
        String id = request.variable("rule");
        return () -> Response.of(shown(id, ruleOf(topologies.current(), request.variable("set"), id)));
    }

    private static String readRule(Options options) {
        String rule = options.requiredString("synonyms");
        options.done();
        Synonyms.checkRule(rule);
        return rule;
    }

    private Handler.Work putSet(Request request) {
        String set = request.variable("set");
        Names.checkEntry(set, "synonyms set");
        Options body = Options.body("synonyms", Json.readObject(request.requiredBody()));
        Map<String, String> rules = new TreeMap<>();
        for (Object json : Options.asList(body.required("synonyms_set"))) {
            Options rule = Options.body("synonyms_set", json);
            String id = rule.string("id", UUID.randomUUID().toString());
            if (rules.put(id, readRule(rule)) != null) {
                throw Errors.invalid("the id [%.200s] is given to two rules".formatted(id));
            }
        }
        body.done();
        return change(
                request,
                topology -> new Change(rules, StoredSynonyms.BY_ID.exists(topology, set) ? "updated" : "created"));
    }

    private Handler.Work putRule(Request request) {
        String rule = readRule(Options.body("synonyms", Json.readObject(request.requiredBody())));
        return change(request, topology -> {
            Map<String, String> rules = new TreeMap<>(rulesOf(topology, request.variable("set")));
            return new Change(rules, rules.put(request.variable("rule"), rule) == null ? "created" : "updated");
        });
    }

    private Handler.Work deleteRule(Request request) {
        return change(request, topology -> {
            Map<String, String> rules = new TreeMap<>(rulesOf(topology, request.variable("set")));
            rules.remove(request.variable("rule"), ruleOf(topology, request.variable("set"), request.variable("rule")));
            return new Change(rules, "deleted");
        });
    }

    /** The rules that a set is to have, and the word for how it came to them. */
    private record Change(Map<String, String> rules, String result) {}

    private Handler.Work change(Request request, Function<Topology, Change> planner) {
        String set = request.variable("set");
        // Every change applies at once, whether or not the caller asks for that.
        request.flag("refresh", true);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            AtomicReference<String> result = new AtomicReference<>("");
            catalog.commit(
                    topology -> {
                        Change change = planner.apply(topology);
                        check(topology, set, List.copyOf(change.rules.values()));
                        result.set(change.result);
                        return List.of(StoredSynonyms.put(set, change.rules));
                    },
                    deadline);
            return Response.of(
                    "created".equals(result.get()) ? 201 : 200,
                    Map.of(
                            "result",
                            requireNonNull(result.get()),
                            "reload_analyzers_details",
                            spread(usersOf(topologies.current(), set), deadline)));
        };
    }

    private static void check(Topology topology, String set, List<String> rules) {
        if (rules.size() > MAX_RULES) {
            throw Errors.illegalArgument("a synonyms set may have at most %d rules".formatted(MAX_RULES));
        }
        Synonyms.checkSize(rules);
        SynonymSets others = StoredSynonyms.in(() -> topology);
        for (DocumentCollection user : usersOf(topology, set)) {
            MemoryAccount.temporarily(() -> {
                StoredSynonyms.check(
                        user.definition().settings(),
                        name -> name.equals(set) ? rules : requireNonNullElse(others.rulesOf(name), List.of()));
                return user;
            });
        }
    }

    private static List<DocumentCollection> usersOf(Topology topology, String set) {
        return topology.collections().values().stream()
                .filter(collection -> Stream.concat(
                                Stream.of(collection.definition()),
                                Stream.ofNullable(collection.generations().pending())
                                        .map(pending -> pending.remap().appliedTo(collection.definition())))
                        .anyMatch(definition ->
                                Analysis.synonymSetsIn(definition.settings()).contains(set)))
                .toList();
    }

    private Handler.Work deleteSet(Request request) {
        String set = request.variable("set");
        return Acknowledged.change(catalog, request, topology -> {
            var _ = rulesOf(topology, set);
            List<String> users = usersOf(topology, set).stream()
                    .map(DocumentCollection::name)
                    .sorted()
                    .toList();
            if (!users.isEmpty()) {
                throw Errors.illegalArgument(
                        "synonyms set [%s] cannot be deleted as it is used in the following indices: %s"
                                .formatted(set, String.join(", ", users)));
            }
            return List.of(new Edit.RemoveEntry(StoredSynonyms.BY_ID.key(set)));
        });
    }

    private Handler.Work reload(Request request) {
        IndexOptions options = CommonParameters.indexOptions(request);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> Response.of(
                spread(resolver.collections(topologies.current(), request.variable("index"), options), deadline));
    }

    /** Analysers read the topology for each text, so a node that has the topology has reloaded them. */
    private Map<String, Object> spread(List<DocumentCollection> collections, Deadline deadline) {
        if (!catalog.spread(deadline)) {
            throw new CleaveException(
                    ErrorCode.NODE_NOT_CONNECTED,
                    "the synonyms are stored, but not every node has confirmed that it uses them; try again");
        }
        List<String> nodes = topologies.current().nodes().values().stream()
                .filter(Node::live)
                .map(Node::name)
                .toList();
        int shards = collections.stream()
                .mapToInt(collection -> collection.owners().size())
                .sum();
        return Map.of(
                "_shards",
                Map.of("total", shards, "successful", shards, "failed", 0),
                "reload_details",
                collections.stream()
                        .map(collection -> Map.of(
                                "index",
                                collection.name(),
                                "reloaded_analyzers",
                                mappings.of(collection).analysis().updateableAnalyzers(),
                                "reloaded_node_ids",
                                nodes))
                        .toList());
    }
}
