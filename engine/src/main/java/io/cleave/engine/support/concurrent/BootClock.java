package io.cleave.engine.support.concurrent;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A monotonic clock that keeps running while the machine is suspended. {@link System#nanoTime} stops then, so a primary
 * would wake up trusting a lease that the other machines have seen run out.
 */
final class BootClock implements Clock {
    private static final int LINUX_CLOCK_BOOTTIME = 7;
    private static final int MACOS_CLOCK_MONOTONIC_RAW = 4;

    private static final int CLOCK = switch (System.getProperty("os.name")) {
        case "Linux" -> LINUX_CLOCK_BOOTTIME;
        case "Mac OS X" -> MACOS_CLOCK_MONOTONIC_RAW;
        case String other -> throw new IllegalStateException("A data node runs on Linux or macOS, not on " + other);
    };

    @SuppressWarnings("restricted")
    private static final MethodHandle CLOCK_GETTIME = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
                    FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS),
                    Linker.Option.critical(true));

    @Override
    public long millis() {
        return System.currentTimeMillis();
    }

    @Override
    public void park(Duration wait) {
        LockSupport.parkNanos(wait.toNanos());
    }

    @Override
    public long nanos() {
        long[] timespec = new long[2];
        int status;
        try {
            status = (int) CLOCK_GETTIME.invokeExact(CLOCK, MemorySegment.ofArray(timespec));
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
        if (status != 0) {
            throw new IllegalStateException("clock_gettime cannot read clock " + CLOCK);
        }
        return timespec[0] * 1_000_000_000 + timespec[1];
    }
}
