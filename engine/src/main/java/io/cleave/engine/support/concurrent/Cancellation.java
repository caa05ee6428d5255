package io.cleave.engine.support.concurrent;

import java.util.ArrayList;
import java.util.List;

/** Tells work that nobody waits for its answer any more. Threads are never interrupted, so work must ask or listen. */
public final class Cancellation {
    /** Bound while a client's request runs, to what the end of its connection cancels. */
    public static final ScopedValue<Cancellation> OF_REQUEST = ScopedValue.newInstance();

    private final List<Runnable> listeners = new ArrayList<>();
    private volatile boolean cancelled;

    /** Ends a listener's watch. */
    public interface Watch extends AutoCloseable {
        @Override
        void close();
    }

    /** That of the request on this thread. Without one, nothing will cancel it. */
    public static Cancellation ofRequest() {
        return OF_REQUEST.isBound() ? OF_REQUEST.get() : new Cancellation();
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public void cancel() {
        List<Runnable> told;
        synchronized (this) {
            cancelled = true;
            told = List.copyOf(listeners);
            listeners.clear();
        }
        told.forEach(Runnable::run);
    }

    /** Runs the listener on cancellation, or now if that has come. It may run on a network thread, and must not block. */
    public Watch watch(Runnable listener) {
        synchronized (this) {
            if (!cancelled) {
                listeners.add(listener);
                return () -> forget(listener);
            }
        }
        listener.run();
        return () -> {};
    }

    private synchronized void forget(Runnable listener) {
        listeners.remove(listener);
    }
}
