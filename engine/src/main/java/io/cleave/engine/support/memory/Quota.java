package io.cleave.engine.support.memory;

import java.util.HashMap;
import java.util.Map;

/** An amount that users share, of which no user may take all. Any thread may call it. */
public final class Quota {
    private final long capacity;
    private final long perUser;
    private final Map<String, Long> byUser = new HashMap<>();
    private long used;

    public Quota(long capacity, long perUser) {
        this.capacity = capacity;
        this.perUser = perUser;
    }

    /** A quota of which one user may take three quarters. */
    public static Quota of(long capacity) {
        return new Quota(capacity, capacity / 4 * 3);
    }

    public synchronized boolean tryTake(String user, long amount) {
        if (used + amount > capacity || byUser.getOrDefault(user, 0L) + amount > perUser) {
            return false;
        }
        take(user, amount);
        return true;
    }

    /** Takes the amount whatever is left. */
    public synchronized void take(String user, long amount) {
        used += amount;
        if (byUser.merge(user, amount, Long::sum) == 0) {
            byUser.remove(user);
        }
    }

    public void giveBack(String user, long amount) {
        take(user, -amount);
    }

    public synchronized long used() {
        return used;
    }

    public long capacity() {
        return capacity;
    }

    public long perUser() {
        return perUser;
    }
}
