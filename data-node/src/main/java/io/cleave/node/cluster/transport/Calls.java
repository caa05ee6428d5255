package io.cleave.node.cluster.transport;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Calls that await their answers. A sweep ends the late ones, which is far cheaper than a timer for each. */
final class Calls<T> {
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, Call<T>> open = new ConcurrentHashMap<>();

    /** The payer is charged for the answer. */
    Call<T> open(String node, String action, Duration timeout, MemoryAccount payer) {
        Call<T> call = new Call<>(
                ids.incrementAndGet(), node, action, Deadline.after(timeout), payer, new CompletableFuture<>());
        open.put(call.id, call);
        return call;
    }

    /** Null if the call has ended already. */
    @Nullable
    Call<T> take(long id) {
        return open.remove(id);
    }

    /** Null if the call has ended already. */
    @Nullable
    Call<T> peek(long id) {
        return open.get(id);
    }

    void expire() {
        fail(call -> call.deadline.hasPassed(), ErrorCode.NODE_NOT_CONNECTED, "its time ran out");
    }

    void failAll(ErrorCode code, String reason) {
        fail(_ -> true, code, reason);
    }

    private void fail(Predicate<Call<T>> which, ErrorCode code, String reason) {
        for (Call<T> call : open.values()) {
            if (which.test(call) && take(call.id) != null) {
                call.answer.completeExceptionally(unanswered(code, call.node, call.action, reason));
            }
        }
    }

    static CleaveException unanswered(String node, String action, String reason) {
        return unanswered(ErrorCode.NODE_NOT_CONNECTED, node, action, reason);
    }

    private static CleaveException unanswered(ErrorCode code, String node, String action, String reason) {
        return new CleaveException(code, "[%s] on %s got no answer: %s".formatted(action, node, reason));
    }

    record Call<T>(
            long id, String node, String action, Deadline deadline, MemoryAccount payer, CompletableFuture<T> answer) {}
}
