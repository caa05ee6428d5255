package io.cleave.node.byquery;

import io.cleave.model.error.ErrorCode;
import io.cleave.node.catalog.ActiveCopies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.document.Documents;
import io.cleave.node.documentapi.Item;
import io.cleave.node.documentapi.ItemWriter;
import io.cleave.node.documentapi.Outcome;
import io.cleave.node.documentapi.Outcome.Result;
import io.cleave.node.documentapi.WriteOptions;
import io.cleave.node.http.Errors;
import io.cleave.node.names.Target;
import io.cleave.node.search.Matches;
import io.cleave.node.tasks.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes an item of each match of a query, and writes it. The first batch with a failure is the last. */
final class Rewrite implements Task.Job {
    private final Plan plan;
    private final Matches matches;
    private final ItemWriter writer;
    private final Consumer<Set<String>> afterwards;

    private final AtomicLong total = new AtomicLong();
    private final AtomicLong batches = new AtomicLong();
    private final AtomicLong conflicts = new AtomicLong();
    private final AtomicLong throttledNanos = new AtomicLong();
    private final Map<Result, Long> results = new ConcurrentHashMap<>();
    private final Set<String> written = new HashSet<>();
    private final List<Outcome.Failed> failures = new ArrayList<>();

    /**
     * What to do.
     *
     * @param query null for every document
     * @param perSecond the most documents to write in a second, or -1 for no limit
     * @param patience how long each batch waits for its shards
     */
    record Plan(
            List<Target> targets,
            @Nullable Object query,
            Function<Matches.Match, Item> rewrite,
            int batchSize,
            long maxDocuments,
            boolean proceedOnConflict,
            double perSecond,
            ActiveCopies copies,
            Duration patience) {}

    /** The last step takes the names of the collections that were written to. */
    Rewrite(Plan plan, Matches matches, ItemWriter writer, Consumer<Set<String>> afterwards) {
        this.plan = plan;
        this.matches = matches;
        this.writer = writer;
        this.afterwards = afterwards;
    }

    @Override
    public Map<String, Object> run(Task task) {
        long start = System.nanoTime();
        try (Matches.Cursor cursor =
                matches.open(plan.targets, plan.query, (int) Math.min(plan.batchSize, plan.maxDocuments))) {
            total.set(Math.min(cursor.total(), plan.maxDocuments));
            Deadline due = Deadline.now();
            for (List<Matches.Match> batch = cursor.next(); !batch.isEmpty(); batch = cursor.next()) {
                Duration pause = due.remaining();
                task.pause(pause);
                throttledNanos.addAndGet(pause.toNanos());
                if (task.isCancelled()) {
                    break;
                }
                due = Deadline.after(
                        Duration.ofMillis(plan.perSecond < 0 ? 0 : (long) (1000 * batch.size() / plan.perSecond)));
                write(batch.subList(0, (int) Math.min(batch.size(), wanted())));
                if (!failures.isEmpty() || wanted() == 0) {
                    break;
                }
            }
        }
        afterwards.accept(written);
        Map<String, Object> answer = status();
        answer.put("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        answer.put("timed_out", false);
        answer.put("failures", failures.stream().map(Rewrite::describe).toList());
        if (task.isCancelled()) {
            answer.put("canceled", "by user request");
        }
        return answer;
    }

    private long wanted() {
        return plan.maxDocuments
                - results.values().stream().mapToLong(Long::longValue).sum();
    }

    private void write(List<Matches.Match> batch) {
        batches.incrementAndGet();
        WriteOptions options = new WriteOptions(Documents.Visibility.LATER, plan.copies, Deadline.after(plan.patience));
        for (Outcome outcome : writer.write(batch.stream().map(plan.rewrite).toList(), options)) {
            switch (outcome) {
                case Outcome.Done done -> {
                    results.merge(done.result(), 1L, Long::sum);
                    written.add(done.index());
                }
                case Outcome.Failed failed -> {
                    boolean conflict = failed.failure().code() == ErrorCode.VERSION_CONFLICT_ENGINE;
                    if (conflict) {
                        conflicts.incrementAndGet();
                    }
                    if (!(conflict && plan.proceedOnConflict)) {
                        failures.add(failed);
                    }
                }
            }
        }
    }

    /** That of the worst failure, once the job has run. */
    int httpStatus() {
        return failures.stream().mapToInt(Outcome::status).max().orElse(200);
    }

    @Override
    public Map<String, Object> status() {
        Map<String, Object> status = new LinkedHashMap<>();
        status.put("total", total.get());
        status.put("created", results.getOrDefault(Result.CREATED, 0L));
        status.put("updated", results.getOrDefault(Result.UPDATED, 0L));
        status.put("deleted", results.getOrDefault(Result.DELETED, 0L));
        status.put("noops", results.getOrDefault(Result.NOOP, 0L));
        status.put("batches", batches.get());
        status.put("version_conflicts", conflicts.get());
        // Reads and writes ride out failovers by themselves, so no batch is ever sent again from here.
        status.put("retries", Map.of("bulk", 0, "search", 0));
        status.put("throttled_millis", TimeUnit.NANOSECONDS.toMillis(throttledNanos.get()));
        status.put("throttled_until_millis", 0);
        status.put("requests_per_second", plan.perSecond);
        return status;
    }

    private static Map<String, Object> describe(Outcome.Failed failed) {
        return Map.of(
                "index", failed.index(),
                "id", String.valueOf(failed.id()),
                "status", failed.status(),
                "cause", Errors.asMap(failed.failure()));
    }
}
