package io.cleave.model.access;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.function.LongSupplier;

/**
 * Pauses the checking of a user's password for an address that has tried many wrong ones. Other addresses are not affected, so a
 * guesser cannot lock the user out. A program that repeats one outdated password is no guesser.
 */
final class Guesses {
    private static final int FREE = 10;
    private static final long FIRST_PAUSE_MILLIS = 1000;
    private static final long LONGEST_PAUSE_MILLIS = Duration.ofMinutes(5).toMillis();
    private static final long FORGOTTEN_MILLIS = Duration.ofHours(1).toMillis();
    private static final int MOST_GUESSERS = 4096;

    private final LongSupplier clock;
    private final String salt = Hashes.random();

    /** The one that guessed last comes last. */
    private final LinkedHashMap<String, Guesser> guessers = new LinkedHashMap<>();

    /** Spares every request the lock while nobody is paused. */
    private volatile long lastPauseEnds;

    private static final class Guesser {
        final LinkedHashSet<Integer> recent = new LinkedHashSet<>();
        long pauseMillis;
        long guessedAt;
    }

    Guesses(LongSupplier clock) {
        this.clock = clock;
    }

    /** Refuses a right password too, or the answer would still tell which one is right. */
    void requireTurn(String address, String user) {
        if (lastPauseEnds == 0 || clock.getAsLong() >= lastPauseEnds) {
            return;
        }
        long left = millisLeft(key(address, user));
        if (left > 0) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "too many wrong passwords for this user have come from this address; try again in %d s"
                            .formatted(Math.ceilDiv(left, 1000)));
        }
    }

    private synchronized long millisLeft(String key) {
        Guesser guesser = guessers.get(key);
        return guesser == null ? 0 : guesser.guessedAt + guesser.pauseMillis - clock.getAsLong();
    }

    synchronized void noteWrong(String address, String user, String password) {
        long now = clock.getAsLong();
        String key = key(address, user);
        Guesser known = guessers.get(key);
        Guesser guesser = known == null || now - known.guessedAt > FORGOTTEN_MILLIS ? new Guesser() : known;
        if (!guesser.recent.add(Hashes.digest(salt + password).hashCode())) {
            return;
        }
        guesser.guessedAt = now;
        if (guesser.recent.size() > FREE) {
            guesser.recent.removeFirst();
            guesser.pauseMillis = Math.clamp(2 * guesser.pauseMillis, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
            lastPauseEnds = Math.max(lastPauseEnds, now + guesser.pauseMillis);
        }
        guessers.putLast(key, guesser);
        if (guessers.size() > MOST_GUESSERS) {
            guessers.pollFirstEntry();
        }
    }

    private static String key(String address, String user) {
        return Hashes.digest(address + " " + user);
    }
}
