package io.cleave.control.store;

import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Operations;
import io.cleave.control.operation.Task;
import io.cleave.control.store.StateRow.Kind;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Puts the state together from its rows. */
final class StateReader {
    private static final JsonMapper JSON = JsonMapper.shared();

    private final List<StateRow> rows;

    StateReader(List<StateRow> rows) {
        this.rows = rows;
    }

    Topology topology(String clusterId, TopologyChange latest) {
        Map<String, DocumentCollection> collections = byName(Kind.COLLECTION, new TypeReference<>() {});
        return new Topology(
                clusterId,
                latest.version(),
                latest.hash(),
                byName(Kind.NODE, new TypeReference<Node>() {}),
                collections,
                collections.values().stream()
                        .filter(collection -> collection.copyOf() == null)
                        .collect(Collectors.toMap(DocumentCollection::name, DocumentCollection::id)),
                of(Kind.DELETED_COLLECTION).map(row -> row.id.name()).collect(Collectors.toSet()),
                byName(Kind.ENTRY, new TypeReference<Map<String, Object>>() {}));
    }

    Operations operations() {
        Map<String, List<Task>> tasks = of(Kind.TASK)
                .map(row -> JSON.readValue(row.body, Task.class))
                .collect(Collectors.groupingBy(Task::operationId));
        List<Operation> oldestFirst = of(Kind.OPERATION)
                .map(row -> JSON.readValue(row.body, Operation.class))
                .sorted(Comparator.comparingLong(Operation::number))
                .toList();
        Operations operations = Operations.NONE;
        for (Operation operation : oldestFirst) {
            operations = operations.plus(operation, tasks.getOrDefault(operation.id(), List.of()));
        }
        return operations;
    }

    private <T> Map<String, T> byName(Kind kind, TypeReference<T> type) {
        return of(kind).collect(Collectors.toMap(row -> row.id.name(), row -> JSON.readValue(row.body, type)));
    }

    private Stream<StateRow> of(Kind kind) {
        return rows.stream().filter(row -> row.id.kind() == kind);
    }
}
