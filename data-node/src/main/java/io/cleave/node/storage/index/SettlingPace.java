package io.cleave.node.storage.index;

import com.sun.management.OperatingSystemMXBean;
import io.cleave.node.cluster.topology.Throttle;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Slows one settling merge while the machine is busy, and lets it run while it is not. Settling costs processor time
 * rather than disk bandwidth, so no one rate in bytes would suit both cases; an operator can set one besides.
 */
final class SettlingPace extends Pace {
    private static final double BUSY_LOAD = 0.9;
    private static final int REST_PER_WORK = 9;
    private static final long BYTES_PER_CHECK = 128 << 10;
    private static final Duration SHORTEST_SHIFT = Duration.ofMillis(50);
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);
    private static final OperatingSystemMXBean MACHINE =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private final Throttle rate;
    private volatile long workingSince = System.nanoTime();

    SettlingPace(Throttle rate) {
        super(BYTES_PER_CHECK);
        this.rate = rate;
    }

    @Override
    public long pause(long bytes) {
        rate.pause(bytes);
        long worked = System.nanoTime() - workingSince;
        if (worked < SHORTEST_SHIFT.toNanos()) {
            return 0;
        }
        long rest = MACHINE.getCpuLoad() > BUSY_LOAD ? Math.min(worked * REST_PER_WORK, LONGEST_REST.toNanos()) : 0;
        LockSupport.parkNanos(rest);
        workingSince = System.nanoTime();
        return rest;
    }
}
