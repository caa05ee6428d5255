package io.cleave.control.state;

import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Operations;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.DrainedNodes;
import io.cleave.control.placement.Load;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.Usage;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * The next state, while it is being decided. Any number of decisions go into one draft, each seeing those before it,
 * and come out as one topology version. Only the leader's thread uses a draft.
 */
public final class Draft {
    private static final int ENDED_OPERATIONS_KEPT = 1000;

    private record TaskKey(String operationId, String collectionId) {}

    private final ClusterState base;
    private final Instant now;
    private Topology topology;
    private Load load;
    private Operations operations;

    // What may differ from the base, so that finding the change never walks the whole state.
    private final Set<String> nodeNames = new TreeSet<>();
    private final Set<String> collectionIds = new TreeSet<>();
    private final Set<String> entryKeys = new TreeSet<>();
    private final Set<String> operationIds = new TreeSet<>();
    private final Set<TaskKey> taskKeys = new LinkedHashSet<>();

    public Draft(ClusterState base, Instant now) {
        this.base = base;
        this.now = now;
        this.topology = base.topology();
        this.load = base.load();
        this.operations = base.operations();
    }

    /** The topology with the decisions so far. Its version and hash mean nothing until the commit. */
    public Topology topology() {
        return topology;
    }

    public Operations operations() {
        return operations;
    }

    public Instant now() {
        return now;
    }

    public PlanInput survey(Usage usage) {
        return new PlanInput(topology, load, usage);
    }

    /** Makes a decision that leaves no trace if it throws. */
    public <T> T atomically(Function<Draft, T> decision) {
        ClusterState before = new ClusterState(topology, load, operations);
        try {
            return decision.apply(this);
        } catch (RuntimeException failure) {
            topology = before.topology();
            load = before.load();
            operations = before.operations();
            throw failure;
        }
    }

    public void put(Node node) {
        nodeNames.add(node.name());
        apply(List.of(node), List.of(), List.of(), List.of(), Map.of(), List.of());
    }

    public void removeNode(String name) {
        nodeNames.add(name);
        apply(List.of(), List.of(name), List.of(), List.of(), Map.of(), List.of());
    }

    public void put(DocumentCollection collection) {
        if (!collection.equals(topology.collections().get(collection.id()))) {
            putAll(List.of(collection));
        }
    }

    /** Puts them in one step, so that they can exchange their names. */
    public void putAll(List<DocumentCollection> collections) {
        for (DocumentCollection collection : collections) {
            load = loadWithout(collection.id()).plus(collection.shards());
            collectionIds.add(collection.id());
        }
        apply(List.of(), List.of(), collections, List.of(), Map.of(), List.of());
    }

    public void deleteCollection(String id) {
        load = loadWithout(id);
        collectionIds.add(id);
        apply(List.of(), List.of(), List.of(), List.of(id), Map.of(), List.of());
    }

    public void putEntry(String key, Map<String, Object> value) {
        entryKeys.add(key);
        apply(List.of(), List.of(), List.of(), List.of(), Map.of(key, value), List.of());
    }

    public void removeEntry(String key) {
        entryKeys.add(key);
        apply(List.of(), List.of(), List.of(), List.of(), Map.of(), List.of(key));
    }

    public void putInEntry(String key, String field, Object value) {
        Map<String, Object> fields = new TreeMap<>(topology.entries().getOrDefault(key, Map.of()));
        fields.put(field, value);
        putEntry(key, fields);
    }

    /** An entry goes with its last field. */
    public void removeFromEntry(String key, String field) {
        Map<String, Object> fields = new TreeMap<>(topology.entries().getOrDefault(key, Map.of()));
        fields.remove(field);
        if (fields.isEmpty()) {
            removeEntry(key);
        } else {
            putEntry(key, fields);
        }
    }

    public void submit(String id, String kind, @Nullable String reason, List<Task> tasks) {
        Operation operation = new Operation(id, operations.nextNumber(), kind, reason, null, null, now, null);
        operations.oldestBeyond(ENDED_OPERATIONS_KEPT).ifPresent(oldest -> {
            operationIds.add(oldest);
            operations = operations.minus(oldest);
        });
        operations = operations.plus(operation, tasks);
        operationIds.add(id);
        tasks.forEach(task -> taskKeys.add(new TaskKey(id, task.collectionId())));
    }

    /** Records who asked for an operation, and how. */
    public void attribute(String id, String requester, String request) {
        operations = operations.withRequester(id, requester, request);
        operationIds.add(id);
    }

    public void put(Task task) {
        if (!task.equals(operations.task(task.operationId(), task.collectionId()))) {
            operations = operations.with(task, now);
            operationIds.add(task.operationId());
            taskKeys.add(new TaskKey(task.operationId(), task.collectionId()));
        }
    }

    /** The collections that a decision has changed, or given a task. */
    public Set<String> touchedCollectionIds() {
        Set<String> touched = new TreeSet<>(collectionIds);
        taskKeys.forEach(key -> touched.add(key.collectionId()));
        return touched;
    }

    /** Whether a node or the cluster settings have changed, which can matter to any collection. */
    public boolean touchesEveryCollection() {
        return !nodeNames.isEmpty()
                || entryKeys.contains(ClusterSettings.ENTRY)
                || entryKeys.contains(DrainedNodes.ENTRY);
    }

    public Commit finish() {
        TopologyChange change = change();
        Operations old = base.operations();
        return new Commit(
                new ClusterState(
                        change == null ? base.topology() : base.topology().apply(change), load, operations),
                change,
                changed(operationIds, old::find, operations::find),
                changed(
                        taskKeys,
                        key -> old.task(key.operationId(), key.collectionId()),
                        key -> operations.task(key.operationId(), key.collectionId())),
                removed(operationIds, old::find, operations::find));
    }

    private @Nullable TopologyChange change() {
        Topology old = base.topology();
        List<Node> nodes = changed(nodeNames, old.nodes()::get, topology.nodes()::get);
        List<String> removedNodes = removed(nodeNames, old.nodes()::get, topology.nodes()::get);
        List<DocumentCollection> collections =
                changed(collectionIds, old.collections()::get, topology.collections()::get);
        List<String> deleted = collectionIds.stream()
                .filter(id -> topology.deletedCollectionIds().contains(id)
                        && !old.deletedCollectionIds().contains(id))
                .toList();
        Map<String, Map<String, Object>> entries = new TreeMap<>();
        for (String key : entryKeys) {
            Map<String, Object> value = topology.entries().get(key);
            if (value != null && !value.equals(old.entries().get(key))) {
                entries.put(key, value);
            }
        }
        List<String> removedEntries = removed(entryKeys, old.entries()::get, topology.entries()::get);
        List<Collection<?>> parts =
                List.of(nodes, removedNodes, collections, deleted, entries.entrySet(), removedEntries);
        if (parts.stream().allMatch(Collection::isEmpty)) {
            return null;
        }
        String hash = DigestUtils.sha256Hex(JsonMapper.shared()
                        .writeValueAsBytes(List.of(
                                old.hash(), nodes, removedNodes, collections, deleted, entries, removedEntries)))
                .substring(0, 32);
        return new TopologyChange(
                old.version() + 1,
                old.hash(),
                hash,
                nodes,
                removedNodes,
                collections,
                deleted,
                entries,
                removedEntries);
    }

    private static <K, V> List<V> changed(
            Set<K> keys, Function<K, @Nullable V> before, Function<K, @Nullable V> after) {
        List<V> changed = new ArrayList<>();
        for (K key : keys) {
            V value = after.apply(key);
            if (value != null && !value.equals(before.apply(key))) {
                changed.add(value);
            }
        }
        return changed;
    }

    private static List<String> removed(
            Set<String> keys, Function<String, @Nullable Object> before, Function<String, @Nullable Object> after) {
        return keys.stream()
                .filter(key -> before.apply(key) != null && after.apply(key) == null)
                .toList();
    }

    private Load loadWithout(String collectionId) {
        DocumentCollection old = topology.collections().get(collectionId);
        return old == null ? load : load.minus(old.shards());
    }

    private void apply(
            List<Node> nodes,
            List<String> removedNodes,
            List<DocumentCollection> collections,
            List<String> deleted,
            Map<String, Map<String, Object>> entries,
            List<String> removedEntries) {
        topology = topology.apply(new TopologyChange(
                topology.version() + 1,
                topology.hash(),
                "",
                nodes,
                removedNodes,
                collections,
                deleted,
                entries,
                removedEntries));
    }
}
