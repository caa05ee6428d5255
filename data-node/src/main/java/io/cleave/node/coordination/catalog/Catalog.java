package io.cleave.node.coordination.catalog;

import io.cleave.engine.schema.mapping.IndexSort;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MappingJson;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.storage.index.StoredSynonyms;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Commits users' changes, and has every node see one before it is acknowledged. */
@Component
public final class Catalog {

    /** For the topology that holds a rival's edit, which can be long in reaching a busy node. */
    private static final Duration RIVAL_EDIT_WAIT = Duration.ofSeconds(30);
    /** A node that takes longer is hung, and would hold up the write that created a collection. */
    private static final Duration SPREAD_WAIT = Duration.ofSeconds(5);
    /** Does nothing: that its handler ran shows that its node has the caller's topology. */
    private static final Action<Boolean, Boolean> SPREAD = new Action<>("catalog/spread", Codec.BOOLEAN, Codec.BOOLEAN);

    private final Topologies topologies;
    private final ControlPlane controlPlane;
    private final Transport transport;
    private final IndexResolver resolver;

    Catalog(Topologies topologies, ControlPlane controlPlane, Transport transport, IndexResolver resolver) {
        this.topologies = topologies;
        this.controlPlane = controlPlane;
        this.transport = transport;
        this.resolver = resolver;
        transport.serve(SPREAD, (_, _) -> true);
    }

    /** Commits the plan, and says whether every node has it. */
    public boolean change(Function<Topology, List<Edit>> plan, Deadline deadline) {
        commit(plan, deadline);
        return spread(deadline);
    }

    /** Plans again, on the newer topology, whenever another edit came first. */
    public void commit(Function<Topology, List<Edit>> plan, Deadline deadline) {
        while (true) {
            Topology topology = topologies.current();
            List<Edit> edits = plan.apply(topology);
            try {
                if (!edits.isEmpty()) {
                    controlPlane.edit(
                            Stream.concat(edits.stream(), Stream.of(precondition(topology, edits)))
                                    .toList(),
                            deadline);
                }
                return;
            } catch (CleaveException failure) {
                boolean overtaken = Set.of(
                                ErrorCode.CONCURRENT_EDIT, ErrorCode.RESOURCE_ALREADY_EXISTS, ErrorCode.INDEX_NOT_FOUND)
                        .contains(failure.code());
                Duration wait =
                        deadline.orEarlier(Deadline.after(RIVAL_EDIT_WAIT)).remaining();
                if (!overtaken
                        || deadline.hasPassed()
                        || topologies.await(topology.version() + 1, wait).version() == topology.version()) {
                    throw failure;
                }
            }
        }
    }

    /** Creations without aliases leave the revision alone, so that any number of them can run together. */
    private static Edit precondition(Topology plannedOn, List<Edit> edits) {
        Set<String> aliases = new HashSet<>();
        for (Edit edit : edits) {
            if (edit instanceof Edit.CreateCollection create) {
                aliases.addAll(create.definition().aliases().keySet());
            } else if (edit instanceof Edit.Redefine redefine) {
                aliases.addAll(redefine.definition().aliases().keySet());
            }
        }
        String seen = Edit.Precondition.revisionOf(plannedOn);
        boolean independent = aliases.isEmpty() && edits.stream().allMatch(Edit.CreateCollection.class::isInstance);
        return new Edit.Precondition(
                seen, independent ? seen : UUID.randomUUID().toString(), aliases);
    }

    /** Whether every live node came to have this node's topology, so that the caller's next request may go to any. */
    public boolean spread(Deadline deadline) {
        Duration wait = deadline.orEarlier(Deadline.after(SPREAD_WAIT)).remaining();
        List<CompletableFuture<Boolean>> answers = topologies.current().nodes().values().stream()
                .filter(node -> node.live() && !node.name().equals(topologies.localNode()))
                .map(node -> transport.send(node.name(), SPREAD, true, wait).exceptionally(_ -> false))
                .toList();
        return !answers.stream().map(Futures::await).toList().contains(false);
    }

    /**
     * Creates a collection or a data stream from its templates for a first write, unless another request has just taken the name.
     *
     * @param fitsStream whether a stream would take the write. Otherwise no built-in template applies.
     */
    public void createForWrite(String name, boolean fitsStream, Deadline deadline) {
        commit(
                topology -> isTaken(topology, name)
                        ? List.of()
                        : (wouldBeStream(topology, name, fitsStream)
                                        ? planStream(topology, name)
                                        : planCreation(topology, name, Blueprint.EMPTY))
                                .edits(),
                deadline);
        spread(deadline);
    }

    public static boolean wouldBeStream(Topology topology, String name, boolean fitsStream) {
        return Template.forStream(topology, name).isPresent()
                || (fitsStream && BuiltInTemplates.forWrite(topology, name).isPresent());
    }

    /** The settings of the collection that a write to this name goes to, or would create. */
    public Map<String, Object> settingsForWrite(Topology topology, String index) {
        try {
            String name = DatedNames.resolve(index);
            DocumentCollection collection = topology.named(name);
            Alias alias = collection == null ? resolver.writeAlias(topology, name) : null;
            collection = alias == null ? collection : alias.collection();
            return collection == null
                    ? BuiltInTemplates.forWrite(topology, name)
                            .map(template -> template.composed(topology))
                            .orElseGet(() -> Template.blueprintFor(topology, name))
                            .settings()
                    : collection.definition().settings();
        } catch (CleaveException _) {
            // The write itself will fail, and say why.
            return Map.of();
        }
    }

    private boolean isTaken(Topology topology, String name) {
        return topology.named(name) != null || !resolver.alias(topology, name).isEmpty();
    }

    /** The changes that create a collection from its templates and this blueprint. The caller may add to them. */
    public AliasChanges planCreation(Topology topology, String asked, Blueprint requested) {
        String name = DatedNames.resolve(asked);
        requireFree(topology, name);
        Template.forStream(topology, name).ifPresent(template -> {
            throw Errors.illegalArgument(
                    "cannot create index with name [%s], because it matches with template [%s] that creates data streams only, use create data stream api instead"
                            .formatted(name, template.name()));
        });
        AliasChanges changes =
                plan(topology, name, Template.blueprintFor(topology, name).completedBy(requested));
        if (!name.equals(asked)) {
            changes.set(name, IndexSettings.PROVIDED_NAME, asked);
        }
        return changes;
    }

    public AliasChanges planStream(Topology topology, String name) {
        if (DataStream.of(resolver.alias(topology, name)).isPresent()) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_ALREADY_EXISTS, "data_stream [%s] already exists".formatted(name));
        }
        requireFree(topology, name);
        return planGeneration(topology, name, DataStream.collectionName(name, 1));
    }

    /** The changes that create the collection which a stream writes to from now on. */
    AliasChanges planGeneration(Topology topology, String stream, String name) {
        Template template = Template.ofStream(topology, stream)
                .orElseThrow(() -> Errors.illegalArgument(
                        "no matching index template found for data stream [%s]".formatted(stream)));
        requireFree(topology, name);
        AliasChanges changes = plan(topology, name, template.composed(topology));
        changes.addToStream(name, stream, true);
        return changes;
    }

    public void requireFree(Topology topology, String name) {
        Names.checkCollection(name);
        DocumentCollection existing = topology.named(name);
        if (existing != null) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_ALREADY_EXISTS, "index [%s/%s] already exists".formatted(name, existing.id()));
        }
        if (isTaken(topology, name)) {
            throw new CleaveException(
                    ErrorCode.INVALID_INDEX_NAME, "Invalid index name [%s], already exists as alias".formatted(name));
        }
    }

    private AliasChanges plan(Topology topology, String name, Blueprint whole) {
        Map<String, Object> settings = new TreeMap<>(whole.settings());
        int shards = IndexSettings.removeCount(settings, IndexSettings.SHARDS);
        int replicas = IndexSettings.removeCount(settings, IndexSettings.REPLICAS);
        StoredSynonyms.check(settings, StoredSynonyms.in(() -> topology));
        settings.putIfAbsent(IndexSettings.CREATION_DATE, Long.toString(System.currentTimeMillis()));
        Definition definition =
                new Definition(1, replicas, settings, MappingJson.merge(settings, Map.of(), whole.mapping()), Map.of());
        if (!Collections.disjoint(settings.keySet(), IndexSort.SETTINGS)) {
            var _ = Mapping.of(settings, definition.mapping()).sort();
        }
        AliasChanges changes = new AliasChanges(topology, resolver);
        changes.create(new Edit.CreateCollection(DocumentCollection.newId(), name, shards, definition));
        whole.aliases().forEach((alias, body) -> changes.add(name, alias.replace("{index}", name), body));
        return changes;
    }

    /** Whether a collection that was just created came to have these copies. */
    public boolean awaitCreated(String name, ActiveCopies copies, Deadline deadline) {
        DocumentCollection created = topologies.current().named(name);
        return created != null && copies.await(topologies, created.id(), deadline);
    }
}
