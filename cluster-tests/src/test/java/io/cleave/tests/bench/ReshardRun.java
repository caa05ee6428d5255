package io.cleave.tests.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Searches and writes at a fixed rate before, during and after a reshard. A request's time runs from when it was due,
 * so a server that stalls cannot hide it by holding its clients back.
 *
 * @param from when the reshard began, in seconds; {@code to} when it ended, and {@code end} when the run did
 */
record ReshardRun(Map<String, List<Timing.Sample>> samples, double from, double to, double end) {
    record Traffic(String name, int perSecond, Consumer<Random> request) {}

    static ReshardRun measure(List<Traffic> traffic, Runnable reshard, Duration calm) throws InterruptedException {
        Map<String, List<Timing.Sample>> samples = new LinkedHashMap<>();
        AtomicBoolean running = new AtomicBoolean(true);
        long origin = System.nanoTime();
        double from;
        double to;
        try (ExecutorService requests = Executors.newCachedThreadPool();
                ExecutorService clocks = Executors.newCachedThreadPool()) {
            for (Traffic kind : traffic) {
                List<Timing.Sample> own = Collections.synchronizedList(new ArrayList<>());
                samples.put(kind.name, own);
                clocks.execute(() -> {
                    SplittableRandom seeds = new SplittableRandom(1);
                    for (long next = origin; running.get(); next += 1_000_000_000L / kind.perSecond) {
                        long due = next;
                        while (due - System.nanoTime() > 0) {
                            LockSupport.parkNanos(due - System.nanoTime());
                        }
                        Random random = new Random(seeds.nextLong());
                        requests.execute(
                                () -> own.add(Timing.Sample.of(origin, due, () -> kind.request.accept(random))));
                    }
                });
            }
            try {
                Thread.sleep(calm);
                from = (System.nanoTime() - origin) / 1e9;
                reshard.run();
                to = (System.nanoTime() - origin) / 1e9;
                Thread.sleep(calm);
            } finally {
                running.set(false);
            }
        }
        return new ReshardRun(samples, from, to, to + calm.toMillis() / 1e3);
    }

    Timing between(String traffic, double start, double stop) {
        return Timing.of(
                samples.get(traffic).stream()
                        .filter(sample -> sample.start() >= start && sample.start() < stop)
                        .toList(),
                stop - start);
    }

    /** By traffic and phase, such as {@code searches during}. */
    Map<String, Timing> phases() {
        Map<String, Timing> phases = new LinkedHashMap<>();
        for (String traffic : samples.keySet()) {
            phases.put(traffic + " before", between(traffic, 0, from));
            phases.put(traffic + " during", between(traffic, from, to));
            phases.put(traffic + " after", between(traffic, to, end));
        }
        return phases;
    }
}
