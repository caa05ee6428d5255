package io.cleave.node.coordination.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CostlyAggregationsTest {
    private static final long COSTLY = 1_000_000;
    private static final long CHEAP = 100;

    private final SearchTurns turns = new SearchTurns(2);
    private CostlyAggregations aggregations = new CostlyAggregations(turns, 10_000);
    private int sideBySide = 1;
    private final CompletableFuture<Long> end = new CompletableFuture<>();

    @AfterEach
    void endTheSearches() {
        end.complete(COSTLY);
    }

    private void costs(long micros) {
        aggregations.run("flood", sideBySide, () -> true, () -> micros);
    }

    private void anotherUserSearches() {
        var _ = turns.take("other", () -> true);
    }

    private Thread begin() {
        Thread search = Thread.startVirtualThread(() -> aggregations.run("flood", sideBySide, () -> true, end::join));
        await().until(() -> search.getState() == Thread.State.WAITING);
        return search;
    }

    private boolean wouldWait() {
        AtomicBoolean waited = new AtomicBoolean();
        aggregations.run("flood", sideBySide, () -> waited.getAndSet(true), () -> COSTLY);
        return waited.get();
    }

    @Test
    void aUserAloneMayFillEveryNode() {
        sideBySide = 2;
        costs(COSTLY);
        IntStream.range(0, 7).forEach(_ -> begin());
        assertThat(wouldWait()).isFalse();
        begin();
        assertThat(wouldWait()).isTrue();
    }

    @Test
    void cheapOnesAreNotHeldBack() {
        anotherUserSearches();
        costs(CHEAP);
        IntStream.range(0, 8).forEach(_ -> begin());
        assertThat(wouldWait()).isFalse();
    }

    @Test
    void costlyOnesBeyondTheUsersShareWaitUntilOneEnds() throws InterruptedException {
        anotherUserSearches();
        costs(COSTLY);
        assertThat(wouldWait()).isFalse();
        begin();
        assertThat(wouldWait()).isTrue();
        Thread next = Thread.startVirtualThread(() -> costs(COSTLY));
        await().until(() -> next.getState() == Thread.State.TIMED_WAITING);
        end.complete(COSTLY);
        next.join();
        assertThat(wouldWait()).isFalse();
    }

    @Test
    void aLongOneStopsCounting() {
        aggregations = new CostlyAggregations(turns, 0);
        anotherUserSearches();
        costs(COSTLY);
        begin();
        assertThat(wouldWait()).isFalse();
    }

    @Test
    void aCancelledOneLeavesTheQueue() throws InterruptedException {
        anotherUserSearches();
        costs(COSTLY);
        Thread first = begin();
        assertThatThrownBy(() -> aggregations.run(
                        "flood",
                        sideBySide,
                        () -> {
                            throw SearchRun.cancelled();
                        },
                        () -> COSTLY))
                .hasMessageContaining("cancelled");
        end.complete(COSTLY);
        first.join();
        assertThat(wouldWait()).isFalse();
    }
}
