package io.cleave.node.cluster.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobTest {
    @Test
    void aRunFollowsEveryWakeAndRunsNeverOverlap() {
        AtomicInteger state = new AtomicInteger();
        AtomicInteger seen = new AtomicInteger();
        AtomicInteger running = new AtomicInteger();
        AtomicInteger mostAtOnce = new AtomicInteger();
        Job job = new Job(
                "test",
                () -> {
                    mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
                    seen.set(state.get());
                    running.decrementAndGet();
                },
                (_, _) -> {});

        IntStream.range(0, 100_000).parallel().forEach(_ -> {
            state.incrementAndGet();
            job.wake();
        });

        await().until(() -> seen.get() == 100_000);
        assertThat(mostAtOnce).hasValue(1);
    }

    @Test
    void anEarlierWakeOvertakesALaterOneAndAFailureIsHandedOver() {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        Job job = new Job(
                "test",
                () -> {
                    throw new IOException("disk");
                },
                (_, thrown) -> failure.complete(thrown));

        job.wakeAfter(Duration.ofDays(1));
        job.wake();

        assertThat(failure.join()).hasMessage("disk");
    }

    @Test
    void stoppingDropsAPendingRun() {
        AtomicInteger runs = new AtomicInteger();
        Job job = new Job("test", runs::incrementAndGet, (_, _) -> {});
        job.wakeAfter(Duration.ofDays(1));

        job.stop();
        job.wake();
        job.join();

        assertThat(runs).hasValue(0);
    }
}
