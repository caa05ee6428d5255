package io.cleave.control.leader;

import io.cleave.control.state.Draft;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The decisions that wait for the leader's thread, and the bell that wakes it. */
final class DecisionQueue {
    private static final int CAPACITY = 10_000;

    /** A decision, whose caller is answered only once the draft that it went into is committed. */
    static final class Request<T> {
        private final Function<Draft, T> decision;
        private final CompletableFuture<T> answer = new CompletableFuture<>();

        private final Receipts.@Nullable Key key;

        private Request(Function<Draft, T> decision, Receipts.@Nullable Key key) {
            this.key = key;
            this.decision = decision;
        }

        /** Returns what answers the caller. A refusal waits too: it may rest on a decision that is never committed. */
        Runnable decide(Draft draft, Runnable onSuccess) {
            try {
                T result = draft.atomically(decision);
                onSuccess.run();
                return () -> answer.complete(result);
            } catch (RuntimeException refusal) {
                return () -> fail(refusal);
            }
        }

        Receipts.@Nullable Key key() {
            return key;
        }

        /** Answers a repeat. Only a request without a result has a key. */
        @SuppressWarnings("NullAway")
        void acknowledge() {
            answer.complete(null);
        }

        void fail(RuntimeException reason) {
            answer.completeExceptionally(reason);
        }
    }

    private final Semaphore bell = new Semaphore(0);
    private List<Request<?>> waiting = new ArrayList<>();
    private @Nullable CleaveException closedBy;

    synchronized <T> CompletableFuture<T> add(Function<Draft, T> decision, Receipts.@Nullable Key key) {
        if (closedBy != null) {
            throw closedBy;
        }
        if (waiting.size() >= CAPACITY) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "%d changes are waiting for the control plane".formatted(CAPACITY));
        }
        Request<T> request = new Request<>(decision, key);
        waiting.add(request);
        ring();
        return request.answer;
    }

    void ring() {
        bell.release();
    }

    /** Waits for the bell, and returns all that has come. */
    List<Request<?>> await(Duration limit) throws InterruptedException {
        awaitBell(limit);
        return take();
    }

    void awaitBell(Duration limit) throws InterruptedException {
        var _ = bell.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
        bell.drainPermits();
    }

    synchronized void close(CleaveException reason) {
        closedBy = reason;
        take().forEach(request -> request.fail(reason));
    }

    private synchronized List<Request<?>> take() {
        List<Request<?>> taken = waiting;
        waiting = new ArrayList<>();
        return taken;
    }
}
