package io.cleave.engine.support.concurrent;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Waiting for work on other threads. */
public final class Futures {
    private Futures() {}

    /** The future's value, or its failure as a {@link CleaveException}. */
    public static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException failure) {
            Throwable cause = failure.getCause();
            throw CleaveException.of(cause == null ? failure : cause);
        }
    }

    /**
     * Runs the task for all inputs at once, the last on this thread, and returns the results in order. It waits for every
     * one even if some fail, so that nothing is left running when the first failure is thrown.
     */
    public static <I, R> List<R> inParallel(Collection<I> inputs, Function<I, R> task) {
        MemoryAccount account = MemoryAccount.current();
        List<CompletableFuture<R>> futures = new ArrayList<>(inputs.size());
        for (Iterator<I> rest = inputs.iterator(); rest.hasNext(); ) {
            I input = rest.next();
            futures.add(CompletableFuture.supplyAsync(
                    () -> account.run(() -> task.apply(input)),
                    rest.hasNext() ? Thread::startVirtualThread : Runnable::run));
        }
        await(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
        return futures.stream().map(Futures::await).toList();
    }
}
