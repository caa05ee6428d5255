package io.cleave.model.access;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Checks passwords against their slow hashes, and remembers a salted digest of each right one, so that a user's later
 * requests cost one SHA-256. Wrong guesses can use up one processor and no more.
 */
final class Passwords {
    private static final int MAX_WAITING = 16;

    private final String salt = Hashes.random();
    private final Map<String, String> provenByUser = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Boolean>> checks = new ConcurrentHashMap<>();
    private final Semaphore turn = new Semaphore(1, true);

    boolean isProven(String user, String hash, String password) {
        return Hashes.same(digest(hash, password), provenByUser.getOrDefault(user, ""));
    }

    /** Blocks. Callers that offer the same password at once share one check. */
    boolean check(String user, String hash, String password) {
        String digest = digest(hash, password);
        CompletableFuture<Boolean> mine = new CompletableFuture<>();
        if (checks.size() >= MAX_WAITING && !checks.containsKey(digest)) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION, "too many passwords are waiting to be checked; try again");
        }
        CompletableFuture<Boolean> earlier = checks.putIfAbsent(digest, mine);
        if (earlier != null) {
            return earlier.join();
        }
        boolean right = false;
        turn.acquireUninterruptibly();
        try {
            right = isProven(user, hash, password) || Hashes.isOfPassword(hash, password);
            if (right) {
                provenByUser.put(user, digest);
            }
            return right;
        } finally {
            turn.release();
            checks.remove(digest);
            mine.complete(right);
        }
    }

    /** With the hash in it, so that it is void once the password changes. */
    private String digest(String hash, String password) {
        return Hashes.digest(salt + hash + password);
    }
}
