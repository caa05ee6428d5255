package io.cleave.control.operation;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PVector;
import org.pcollections.TreePMap;
import org.pcollections.TreePVector;

/** The operations that have not ended, and the latest that have. Immutable; a change costs only what it touches. */
public final class Operations {
    private static final int MAX_UNFINISHED = 10_000;

    public static final Operations NONE =
            new Operations(TreePMap.empty(), TreePMap.empty(), TreePMap.empty(), TreePMap.empty());

    /** An operation, its tasks by collection id, and how many of those have not ended. */
    private record Entry(Operation operation, TreePMap<String, Task> tasks, int open) {}

    private final TreePMap<String, Entry> entries;
    private final TreePMap<Long, String> idsByNumber;
    private final TreePMap<Long, String> endedIdsByNumber;
    /** By collection id, the operations with a task there that has not ended, oldest first. */
    private final TreePMap<String, PVector<String>> queues;

    private Operations(
            TreePMap<String, Entry> entries,
            TreePMap<Long, String> idsByNumber,
            TreePMap<Long, String> endedIdsByNumber,
            TreePMap<String, PVector<String>> queues) {
        this.entries = entries;
        this.idsByNumber = idsByNumber;
        this.endedIdsByNumber = endedIdsByNumber;
        this.queues = queues;
    }

    public @Nullable Operation find(String id) {
        Entry entry = entries.get(id);
        return entry == null ? null : entry.operation();
    }

    public Operation get(String id) {
        Operation operation = find(id);
        if (operation == null) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "there is no operation [%s]".formatted(id));
        }
        return operation;
    }

    public Stream<Operation> newestFirst() {
        return idsByNumber.descendingMap().values().stream().map(id -> entry(id).operation());
    }

    public Collection<Task> tasks(String id) {
        return entry(id).tasks().values();
    }

    public @Nullable Task task(String id, String collectionId) {
        Entry entry = entries.get(id);
        return entry == null ? null : entry.tasks().get(collectionId);
    }

    /** The tasks on a collection that have not ended. Only the first may run. */
    public List<Task> queue(String collectionId) {
        return queues.getOrDefault(collectionId, TreePVector.empty()).stream()
                .map(id -> requireNonNull(task(id, collectionId)))
                .toList();
    }

    public Set<String> busyCollectionIds() {
        return queues.keySet();
    }

    public int unfinished() {
        return entries.size() - endedIdsByNumber.size();
    }

    /** Refuses a caller's operation while too many wait. */
    public void requireRoom() {
        if (unfinished() >= MAX_UNFINISHED) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION, "%d operations are waiting already".formatted(MAX_UNFINISHED));
        }
    }

    public long nextNumber() {
        return idsByNumber.isEmpty() ? 1 : idsByNumber.lastKey() + 1;
    }

    public State state(String id) {
        Set<State> states =
                tasks(id).stream().map(task -> task.progress().state()).collect(Collectors.toSet());
        if (entry(id).open() > 0) {
            return states.equals(Set.of(State.SUBMITTED)) ? State.SUBMITTED : State.RUNNING;
        }
        return Stream.of(State.FAILED, State.CANCELLED)
                .filter(states::contains)
                .findFirst()
                .orElse(State.COMPLETED);
    }

    /** Adds an operation whose number is above all others. */
    public Operations plus(Operation operation, Collection<Task> tasks) {
        TreePMap<String, Task> byCollection = TreePMap.empty();
        TreePMap<String, PVector<String>> longer = queues;
        int open = 0;
        for (Task task : tasks) {
            byCollection = byCollection.plus(task.collectionId(), task);
            if (!task.hasEnded()) {
                open++;
                longer = longer.plus(
                        task.collectionId(),
                        longer.getOrDefault(task.collectionId(), TreePVector.empty())
                                .plus(operation.id()));
            }
        }
        Operation dated = open == 0 && operation.ended() == null ? operation.endedAt(operation.submitted()) : operation;
        return with(new Entry(dated, byCollection, open), longer);
    }

    /** Replaces a task that has not ended. The last one to end ends its operation. */
    public Operations with(Task task, Instant now) {
        Entry old = entry(task.operationId());
        TreePMap<String, Task> tasks = old.tasks().plus(task.collectionId(), task);
        if (!task.hasEnded()) {
            return with(new Entry(old.operation(), tasks, old.open()), queues);
        }
        PVector<String> rest = requireNonNull(queues.get(task.collectionId())).minus(task.operationId());
        return with(
                new Entry(old.open() == 1 ? old.operation().endedAt(now) : old.operation(), tasks, old.open() - 1),
                rest.isEmpty() ? queues.minus(task.collectionId()) : queues.plus(task.collectionId(), rest));
    }

    public Operations withRequester(String id, String user, String request) {
        Entry old = entry(id);
        return with(new Entry(old.operation().requestedBy(user, request), old.tasks(), old.open()), queues);
    }

    /** The oldest operation that has ended, if more than this many have. */
    public Optional<String> oldestBeyond(int kept) {
        return endedIdsByNumber.size() > kept
                ? Optional.of(endedIdsByNumber.firstEntry().getValue())
                : Optional.empty();
    }

    /** Forgets an operation that has ended. */
    public Operations minus(String id) {
        long number = entry(id).operation().number();
        return new Operations(entries.minus(id), idsByNumber.minus(number), endedIdsByNumber.minus(number), queues);
    }

    private Operations with(Entry entry, TreePMap<String, PVector<String>> queues) {
        Operation operation = entry.operation();
        return new Operations(
                entries.plus(operation.id(), entry),
                idsByNumber.plus(operation.number(), operation.id()),
                entry.open() == 0 ? endedIdsByNumber.plus(operation.number(), operation.id()) : endedIdsByNumber,
                queues);
    }

    private Entry entry(String id) {
        return requireNonNull(entries.get(id), id);
    }

    /** Why an operation has not completed, if one of its tasks has failed or been cancelled. */
    public Optional<Progress.Failed> failure(String id) {
        return tasks(id).stream()
                .flatMap(task -> switch (task.progress()) {
                    case Progress.Failed failed -> Stream.of(failed);
                    case Progress.Cancelled _ ->
                        Stream.of(new Progress.Failed(
                                ErrorCode.TASK_CANCELLED, "the operation [%s] was cancelled".formatted(id)));
                    default -> Stream.empty();
                })
                .findFirst();
    }
}
