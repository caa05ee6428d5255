package io.cleave.node.coordination.byquery;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.ItemResult;
import io.cleave.node.coordination.documents.ItemResult.Result;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.coordination.tasks.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes an item of each match of a query, and writes it. The first batch with a failure is the last. */
public final class Rewrite implements Task.Job {
    private static final Duration PACE_CHECK = Duration.ofMillis(200);

    private final Plan plan;

    private final BatchWriter writer;
    private final Consumer<Set<String>> afterwards;

    private final AtomicLong total = new AtomicLong();
    private final AtomicLong batches = new AtomicLong();
    private final AtomicLong conflicts = new AtomicLong();
    private final AtomicLong searchRetries = new AtomicLong();
    private final AtomicLong throttledNanos = new AtomicLong();
    private final Map<Result, Long> results = new ConcurrentHashMap<>();
    private final Set<String> written = new HashSet<>();
    private final List<ItemResult.Failed> failures = new ArrayList<>();
    private volatile double perSecond;

    /**
     * What to do.
     *
     * @param rewrite gives null for a match that is to be left alone
     * @param perSecond the most documents to write in a second, or -1 for no limit
     *
     */
    public record Plan(
            Source source,
            Function<Matches.Match, ? extends @Nullable Item> rewrite,
            int batchSize,
            long maxDocuments,
            boolean proceedOnConflict,
            double perSecond) {}

    /** The last step takes the names of the collections that were written to. */
    public Rewrite(Plan plan, BatchWriter writer, Consumer<Set<String>> afterwards) {
        this.plan = plan;
        perSecond = plan.perSecond;

        this.writer = writer;
        this.afterwards = afterwards;
    }

    @Override
    public Map<String, Object> run(Task task) {
        long start = System.nanoTime();
        try (Source.Batches cursor = plan.source.open((int) Math.min(plan.batchSize, plan.maxDocuments))) {
            total.set(Math.min(cursor.total(), plan.maxDocuments));
            long begun = System.nanoTime();
            int previous = 0;
            for (List<Matches.Match> batch = next(cursor); !batch.isEmpty(); batch = next(cursor)) {
                awaitPace(task, begun, previous);
                if (task.isCancelled()) {
                    break;
                }
                begun = System.nanoTime();
                previous = batch.size();
                write(batch, cursor);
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

    /** Waits until the batch that began then has had its time, at a rate that may change meanwhile. */
    private void awaitPace(Task task, long begunNanos, int documents) {
        long left;
        while (!task.isCancelled()
                && (left = (long) (1e9 * documents / perSecond) - (System.nanoTime() - begunNanos)) > 0) {
            long nanos = Math.min(left, PACE_CHECK.toNanos());
            task.pause(Duration.ofNanos(nanos));
            throttledNanos.addAndGet(nanos);
        }
    }

    @Override
    public void rethrottle(double rate) {
        perSecond = rate;
    }

    private long wanted() {
        return plan.maxDocuments
                - results.values().stream().mapToLong(Long::longValue).sum();
    }

    private List<Matches.Match> next(Source.Batches cursor) {
        List<Matches.Match> batch = cursor.next();
        searchRetries.set(cursor.retries());
        return batch;
    }

    private void write(List<Matches.Match> read, Source.Batches cursor) {
        batches.incrementAndGet();

        List<Matches.Match> batch =
                read.stream().filter(cursor.stillThere()).limit(wanted()).toList();
        for (Iterator<Matches.Match> left = batch.iterator(); left.hasNext() && failures.isEmpty(); ) {
            MemoryAccount.temporarily(() -> {
                writeSome(left, cursor);
                return left;
            });
        }
    }

    /** A script may make each document far larger than it was, so a batch may go out in parts. */
    private void writeSome(Iterator<Matches.Match> left, Source.Batches cursor) {
        List<Matches.Match> sent = new ArrayList<>();
        List<Item> items = new ArrayList<>();
        while (left.hasNext() && MemoryAccount.current().held() < Heap.WRITE_BATCH) {
            Matches.Match match = left.next();
            Item item = plan.rewrite.apply(match);
            if (item == null) {
                results.merge(Result.NOOP, 1L, Long::sum);
            } else {
                sent.add(match);
                items.add(item);
            }
        }
        Iterator<ItemResult> outcomes = writer.write(items).iterator();
        Predicate<Matches.Match> stillThere = cursor.stillThere();
        for (Matches.Match match : sent) {
            switch (outcomes.next()) {
                case ItemResult.Failed _ when !stillThere.test(match) -> {}
                case ItemResult.Done done -> {
                    results.merge(done.result(), 1L, Long::sum);
                    written.add(done.index());
                }
                case ItemResult.Failed failed -> {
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
    public int httpStatus() {
        return failures.stream().mapToInt(ItemResult::status).max().orElse(200);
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
        // Reads and writes ride out failovers by themselves, so these count only refusals for lack of memory.
        status.put("retries", Map.of("bulk", writer.retries(), "search", searchRetries.get()));
        status.put("throttled_millis", TimeUnit.NANOSECONDS.toMillis(throttledNanos.get()));
        status.put("throttled_until_millis", 0);
        status.put("requests_per_second", perSecond);
        return status;
    }

    private static Map<String, Object> describe(ItemResult.Failed failed) {
        return Map.of(
                "index", failed.index(),
                "id", String.valueOf(failed.id()),
                "status", failed.status(),
                "cause", Errors.asMap(failed.failure()));
    }
}
