package io.cleave.node.tasks;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.Topologies;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** This node's tasks: those that run, and the latest that ended with nobody waiting for them. */
@Component
public final class Tasks {
    private static final Logger LOG = LoggerFactory.getLogger(Tasks.class);
    private static final int MAX_RUNNING = 64;
    private static final int ENDED_KEPT = 1000;

    private final String node;
    /** Starts from the clock, so that an id from before a restart never names a new task. */
    private final AtomicLong numbers = new AtomicLong(System.currentTimeMillis());

    private final Semaphore slots = new Semaphore(MAX_RUNNING);
    private final Map<String, Task> byId = new ConcurrentHashMap<>();
    private final Deque<Task> ended = new ArrayDeque<>();

    Tasks(Topologies topologies) {
        node = topologies.localNode();
    }

    /** Runs the job on this thread, and returns its answer. */
    public Map<String, Object> run(String action, String description, Task.Job job) {
        Task task = open(action, description, job);
        try {
            return task.run();
        } finally {
            byId.remove(task.id());
            slots.release();
        }
    }

    /** Runs the job in the background, and returns its id. */
    public String start(String action, String description, Task.Job job) {
        Task task = open(action, description, job);
        Thread.startVirtualThread(() -> {
            try {
                task.run();
            } catch (CleaveException failure) {
                LOG.warn("The task {} failed", task.id(), failure);
            } finally {
                retire(task);
                slots.release();
            }
        });
        return task.id();
    }

    private Task open(String action, String description, Task.Job job) {
        if (!slots.tryAcquire()) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "%s already runs %d tasks; try again".formatted(node, MAX_RUNNING));
        }
        Task task = new Task(node, numbers.incrementAndGet(), action, description, job);
        byId.put(task.id(), task);
        return task;
    }

    private synchronized void retire(Task task) {
        ended.addLast(task);
        if (ended.size() > ENDED_KEPT) {
            byId.remove(ended.removeFirst().id());
        }
    }

    Task get(String id) {
        Task task = byId.get(id);
        if (task == null) {
            throw notFound(id);
        }
        return task;
    }

    Stream<Task> running() {
        return byId.values().stream().filter(task -> !task.hasEnded());
    }

    static CleaveException notFound(String id) {
        return new CleaveException(
                ErrorCode.RESOURCE_NOT_FOUND, "task [%s] isn't running and hasn't stored its results".formatted(id));
    }
}
