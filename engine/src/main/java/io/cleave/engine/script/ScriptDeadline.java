package io.cleave.engine.script;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Ends the scripts of a search that has been cancelled, or is out of time. All that start under one share it, on one thread. */
public final class ScriptDeadline {
    /** A search that is out of time stops by itself between documents, and still reports what it has found. */
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(2);

    private static final ScopedValue<ScriptDeadline> CURRENT = ScopedValue.newInstance();

    private final BooleanSupplier hasTime;
    private Deadline grace = Deadline.NEVER;

    private ScriptDeadline(BooleanSupplier hasTime) {
        this.hasTime = hasTime;
    }

    /** {@code hasTime} throws if the search was cancelled. */
    public static <T extends @Nullable Object, X extends Throwable> T watching(
            BooleanSupplier hasTime, ScopedValue.CallableOp<T, X> work) throws X {
        return ScopedValue.where(CURRENT, new ScriptDeadline(hasTime)).call(work);
    }

    /** Null outside a search. */
    static @Nullable ScriptDeadline current() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    void check() {
        if (!hasTime.getAsBoolean()) {
            grace = grace.orEarlier(Deadline.after(TIME_TO_STOP));
            if (grace.hasPassed()) {
                throw new CleaveException(
                        ErrorCode.SEARCH_TIMEOUT, "Time exceeded: a script of the search did not finish");
            }
        }
    }
}
