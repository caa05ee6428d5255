package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/**
 * Shares this node's processors between the users who search. A user alone may fill them. While others search too, a user
 * leaves them what they are using, and a processor each in any case, down to an equal share. So a light search never queues
 * behind another user's. A long search gives up its turn now and then, which also lets the same user's short ones pass.
 */
@Component
final class SearchTurns {
    /** For this long after a user's last search, a processor is kept free for the next. */
    private static final long EXPECTED_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long QUANTUM_NANOS = Duration.ofMillis(10).toNanos();

    /** How often a search that waits looks whether it is still wanted. */
    static final long PATIENCE_NANOS = Duration.ofMillis(100).toNanos();

    private static final class User {
        final Deque<Turn> waiting = new ArrayDeque<>();
        int running;
        long lastSeen = System.nanoTime();

        int demand() {
            return Math.max(1, running + waiting.size());
        }
    }

    private final int processors;
    private final Map<String, User> users = new HashMap<>();

    @Autowired
    SearchTurns() {
        this(Runtime.getRuntime().availableProcessors());
    }

    SearchTurns(int processors) {
        this.processors = processors;
    }

    /** Waits for a turn. {@code isWanted} ends the wait by throwing, or by saying no, after which the search runs to its end at once. */
    Turn take(String user, BooleanSupplier isWanted) {
        Turn turn = new Turn(user, isWanted);
        turn.await(false);
        return turn;
    }

    /** Runs one of a coordinator's steps. It goes before the user's other searches, since its own holds memory until it ends. */
    void finish(String user, BooleanSupplier isWanted, Runnable step) {
        try (Turn turn = new Turn(user, isWanted)) {
            turn.await(true);
            step.run();
        }
    }

    /** How many searches of a user can have turns at once. */
    synchronized int shareOf(String name) {
        return limit(userNamed(name));
    }

    /** Some more than the processors, since a search may wait for the disk. */
    private int limit(User user) {
        if (users.size() == 1) {
            return processors * 3 / 2 + 1;
        }
        int others = users.values().stream().mapToInt(User::demand).sum() - user.demand();
        return Math.max(Math.max(1, processors / users.size()), processors - others);
    }

    private User userNamed(String name) {
        long now = System.nanoTime();
        if (users.size() > 1) {
            users.values()
                    .removeIf(user ->
                            user.running == 0 && user.waiting.isEmpty() && now - user.lastSeen > EXPECTED_NANOS);
        }
        return users.computeIfAbsent(name, _ -> new User());
    }

    private synchronized void enter(Turn turn, boolean first) {
        User user = userNamed(turn.user);
        if (first) {
            user.waiting.addFirst(turn);
        } else {
            user.waiting.addLast(turn);
        }
        admit(user);
    }

    private synchronized void leave(Turn turn) {
        User user = requireNonNull(users.get(turn.user));
        user.lastSeen = System.nanoTime();
        if (turn.granted) {
            turn.granted = false;
            user.running--;
        } else {
            user.waiting.remove(turn);
        }
        admit(user);
    }

    private void admit(User user) {

        for (int limit = limit(user); user.running < limit && !user.waiting.isEmpty(); user.running++) {
            Turn next = user.waiting.removeFirst();
            next.granted = true;
            if (!next.thread.equals(Thread.currentThread())) {
                LockSupport.unpark(next.thread);
            }
        }
    }

    /** One search's use of a processor. */
    final class Turn implements AutoCloseable {
        private final String user;
        private final BooleanSupplier isWanted;
        private final Thread thread = Thread.currentThread();
        private volatile boolean granted;
        private boolean entered;
        private long since;
        private long spentNanos;

        private Turn(String user, BooleanSupplier isWanted) {
            this.user = user;
            this.isWanted = isWanted;
        }

        private void await(boolean first) {
            enter(this, first);
            entered = true;
            try {
                while (!granted && isWanted.getAsBoolean()) {
                    LockSupport.parkNanos(PATIENCE_NANOS);
                }
            } catch (RuntimeException unwanted) {
                close();
                throw unwanted;
            }
            since = System.nanoTime();
        }

        /** Goes to the back of the queue if its time is up. Other threads that work for the search pass freely. */
        void checkpoint() {
            if (thread.equals(Thread.currentThread()) && System.nanoTime() - since > QUANTUM_NANOS) {
                spentNanos = nanos();
                close();
                await(false);
            }
        }

        /** The time that it has run, without its waits. */
        long nanos() {
            return spentNanos + System.nanoTime() - since;
        }

        @Override
        public void close() {
            if (entered) {
                entered = false;
                leave(this);
            }
        }
    }
}
