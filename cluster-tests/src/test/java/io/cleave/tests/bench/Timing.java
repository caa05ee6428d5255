package io.cleave.tests.bench;

import java.util.Collection;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How some requests went. Latencies are in milliseconds, and count only the requests that succeeded. */
record Timing(
        double perSecond,
        double p50,
        double p95,
        double p99,
        double slowest,
        int failed,
        @Nullable String failure) {
    /** One request. Its start is when it was due, in seconds from the start of the run. */
    record Sample(double start, double millis, @Nullable String failure) {
        static Sample of(long origin, long due, Runnable request) {
            String failure = null;
            try {
                request.run();
            } catch (Endpoint.Failure refused) {
                failure = refused.getMessage();
            }
            return new Sample((due - origin) / 1e9, (System.nanoTime() - due) / 1e6, failure);
        }
    }

    static Timing of(Collection<Sample> samples, double seconds) {
        double[] sorted = samples.stream()
                .filter(sample -> sample.failure == null)
                .mapToDouble(Sample::millis)
                .sorted()
                .toArray();
        return new Timing(
                sorted.length / seconds,
                percentile(sorted, 50),
                percentile(sorted, 95),
                percentile(sorted, 99),
                percentile(sorted, 100),
                samples.size() - sorted.length,
                samples.stream()
                        .map(Sample::failure)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
    }

    private static double percentile(double[] sorted, int percent) {
        return sorted.length == 0 ? 0 : sorted[Math.ceilDiv(sorted.length * percent, 100) - 1];
    }

    /** Each client sends its next request as soon as it has an answer, and stops at its first failure. */
    static Timing flatOut(Consumer<Random> workload, int clients, double seconds, long seed) {
        Queue<Sample> samples = new ConcurrentLinkedQueue<>();
        long start = System.nanoTime();
        try (ExecutorService threads = Executors.newFixedThreadPool(clients)) {
            for (int client = 0; client < clients; client++) {
                Random random = new Random(new SplittableRandom(seed * clients + client).nextLong());
                threads.execute(() -> {
                    Sample last;
                    do {
                        last = Sample.of(start, System.nanoTime(), () -> workload.accept(random));
                        samples.add(last);
                    } while (last.failure == null && System.nanoTime() - start < seconds * 1e9);
                });
            }
        }
        return of(samples, (System.nanoTime() - start) / 1e9);
    }
}
