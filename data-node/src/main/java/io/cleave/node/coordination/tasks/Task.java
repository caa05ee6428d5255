package io.cleave.node.coordination.tasks;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.node.coordination.access.Caller;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One long request, as the thread that runs it sees it. */
public final class Task {
    private final String node;
    private final long number;
    private final String action;
    private final Supplier<String> description;
    /** Its last status takes its place at the end, so that nothing else of it is kept. */
    private volatile Supplier<Map<String, Object>> status;

    private volatile DoubleConsumer throttle;
    private final String owner = Caller.current().identity().label();
    private final long startMillis = System.currentTimeMillis();
    private final long startNanos = System.nanoTime();
    private final CompletableFuture<Boolean> cancellation = new CompletableFuture<>();
    private final CompletableFuture<Map<String, Object>> ending = new CompletableFuture<>();

    /** The work of a task. */
    public interface Job {
        /** Returns the answer. It should return soon after a cancellation. */
        Map<String, Object> run(Task task);

        /** How far it has come. Any thread may ask. */
        Map<String, Object> status();

        /** Sets the most documents that it writes in a second, or -1 for no limit. Any thread may ask. */
        void rethrottle(double perSecond);
    }

    Task(String node, long number, String action, String description, Job job) {
        this(node, number, action, () -> description, job::status, job::rethrottle);
    }

    Task(
            String node,
            long number,
            String action,
            Supplier<String> description,
            Supplier<Map<String, Object>> status,
            DoubleConsumer throttle) {
        this.node = node;
        this.number = number;
        this.action = action;
        this.description = description;
        this.status = status;
        this.throttle = throttle;
    }

    public boolean isCancelled() {
        return cancellation.isDone();
    }

    /** Returns early on a cancellation. */
    public void pause(Duration time) {
        cancellation
                .copy()
                .completeOnTimeout(false, time.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    public String id() {
        return node + ":" + number;
    }

    /** Null stands for a caller who may see every task. */
    public boolean isVisibleTo(@Nullable String caller) {
        return caller == null || caller.equals(owner);
    }

    public String action() {
        return action;
    }

    public void cancel() {
        cancellation.complete(true);
    }

    public void rethrottle(double perSecond) {
        throttle.accept(perSecond);
    }

    void onCancel(Runnable action) {
        var _ = cancellation.thenRun(action);
    }

    /** For a task whose answer goes to its caller alone. */
    void end() {
        ending.complete(Map.of("completed", true));
    }

    boolean hasEnded() {
        return ending.isDone();
    }

    /** Runs the job, and keeps its answer or its failure. */
    Map<String, Object> run(Job job) {
        try {
            Map<String, Object> response = job.run(this);
            ending.complete(Map.of("completed", true, "task", info(), "response", response));
            return response;
        } catch (Throwable thrown) {
            CleaveException failure = Errors.classify(thrown);
            ending.complete(Map.of("completed", true, "task", info(), "error", Errors.asMap(failure)));
            throw failure;
        } finally {
            Map<String, Object> last = job.status();
            status = () -> last;
            throttle = _ -> {};
        }
    }

    /** The answer to a get, once the task has ended or the time is up. */
    public Map<String, Object> report(Duration wait) {
        Map<String, Object> ended = ending.copy()
                .completeOnTimeout(Map.of(), wait.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        return ended.containsKey("task") ? ended : Map.of("completed", !ended.isEmpty(), "task", info());
    }

    Map<String, Object> info() {
        return new TreeMap<>(Map.ofEntries(
                Map.entry("node", node),
                Map.entry("id", number),
                Map.entry("type", "transport"),
                Map.entry("action", action),
                Map.entry("description", description.get()),
                Map.entry("status", status.get()),
                Map.entry("start_time_in_millis", startMillis),
                Map.entry("running_time_in_nanos", System.nanoTime() - startNanos),
                Map.entry("cancellable", true),
                Map.entry("cancelled", isCancelled()),
                Map.entry("headers", Map.of())));
    }
}
