package io.cleave.node.coordination.tasks;

import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.Quota;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.topology.Topologies;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** This node's tasks: those that run, and the latest that ended with nobody waiting for them. */
@Component
public final class Tasks {
    private static final Logger LOG = LoggerFactory.getLogger(Tasks.class);
    private static final int ENDED_KEPT = 1000;
    /** A result takes several times the memory of its JSON. */
    private static final int BYTES_PER_JSON_BYTE = 4;

    private record Ended(Task task, long bytes) {}

    private final String node;
    /** Starts from the clock, so that an id from before a restart never names a new task. */
    private final AtomicLong numbers = new AtomicLong(System.currentTimeMillis());

    private final Quota running = new Quota(128, 64);
    private final Map<String, Task> byId = new ConcurrentHashMap<>();
    private final Deque<Ended> ended = new ArrayDeque<>();
    private long endedBytes;

    Tasks(Topologies topologies) {
        node = topologies.localNode();
    }

    /** Runs the job on this thread, and returns its answer. */
    public Map<String, Object> run(String action, String description, Task.Job job) {
        Task task = open(action, description, job);
        try {
            return task.run(job);
        } finally {
            byId.remove(task.id());
            running.giveBack(MemoryAccount.current().user(), 1);
        }
    }

    /** Lists a request's own work while it runs. It counts against no limit, and is described only if somebody looks. */
    public <T> T list(String action, Supplier<String> description, Runnable onCancel, Supplier<T> work) {
        Task task = new Task(node, numbers.incrementAndGet(), action, description, Map::of, _ -> {
            throw new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, "[%s] cannot be throttled".formatted(action));
        });
        task.onCancel(onCancel);
        String id = task.id();
        byId.put(id, task);
        try {
            return work.get();
        } finally {
            byId.remove(id);
            task.end();
        }
    }

    /** Runs the job in the background, and returns its id. It keeps the memory of the request that started it. */
    public String start(String action, String description, Task.Job job) {
        Task task = open(action, description, job);
        MemoryAccount memory = MemoryAccount.current().fork();
        Thread.startVirtualThread(() -> {
            try (memory) {
                memory.run(() -> task.run(job));
            } catch (CleaveException failure) {
                LOG.warn("The task {} failed", task.id(), failure);
            } finally {
                running.giveBack(memory.user(), 1);
                retire(task);
            }
        });
        return task.id();
    }

    private Task open(String action, String description, Task.Job job) {
        if (!running.tryTake(MemoryAccount.current().user(), 1)) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "%s runs at most %d tasks of a user, and %d in all; try again"
                            .formatted(node, running.perUser(), running.capacity()));
        }
        Task task = new Task(node, numbers.incrementAndGet(), action, description, job);
        byId.put(task.id(), task);
        return task;
    }

    private synchronized void retire(Task task) {
        ended.addLast(new Ended(
                task,
                (long) BYTES_PER_JSON_BYTE * Json.write(json -> json.writePOJO(task.report(Duration.ZERO))).length));
        endedBytes += ended.getLast().bytes;
        while (ended.size() > ENDED_KEPT || (ended.size() > 1 && endedBytes > Heap.TASK_RESULTS)) {
            Ended oldest = ended.removeFirst();
            endedBytes -= oldest.bytes;
            byId.remove(oldest.task.id());
        }
    }

    public Task get(String id) {
        Task task = byId.get(id);
        if (task == null) {
            throw notFound(id);
        }
        return task;
    }

    public Stream<Task> running() {
        return byId.values().stream().filter(task -> !task.hasEnded());
    }

    public static CleaveException notFound(String id) {
        return new CleaveException(
                ErrorCode.RESOURCE_NOT_FOUND, "task [%s] isn't running and hasn't stored its results".formatted(id));
    }
}
