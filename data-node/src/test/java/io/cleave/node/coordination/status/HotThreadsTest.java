package io.cleave.node.coordination.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class HotThreadsTest {
    private final AtomicBoolean done = new AtomicBoolean();

    private void spinForTheTest(CountDownLatch started) {
        started.countDown();
        while (!done.get()) {
            Thread.onSpinWait();
        }
    }

    @Test
    void showsWhatAVirtualThreadRuns() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread.startVirtualThread(() -> spinForTheTest(started));
        started.await();
        try {
            assertThat(HotThreads.sample(new HotThreads.Question(1000, 10, 2, false)))
                    .contains("cpu usage by thread 'ForkJoinPool", "spinForTheTest");
        } finally {
            done.set(true);
        }
    }
}
