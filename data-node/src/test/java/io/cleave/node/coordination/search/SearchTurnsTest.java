package io.cleave.node.coordination.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class SearchTurnsTest {
    private final SearchTurns turns = new SearchTurns(4);

    /** Takes turns until one would have to wait. */
    private List<SearchTurns.Turn> fill(String user) {
        List<SearchTurns.Turn> taken = new ArrayList<>();
        try {
            while (true) {
                taken.add(turns.take(user, () -> {
                    throw new IllegalStateException("it would wait");
                }));
            }
        } catch (IllegalStateException _) {
            return taken;
        }
    }

    @Test
    void aFloodNeverMakesAnotherUserWaitAndShrinksToItsShare() {
        List<SearchTurns.Turn> flood = fill("heavy");
        assertThat(flood).hasSize(7);

        List<SearchTurns.Turn> other = fill("light");
        assertThat(other).hasSize(2);
        flood.forEach(SearchTurns.Turn::close);
        assertThat(fill("heavy")).hasSize(2);

        other.getFirst().close();
        assertThat(fill("heavy")).as("what the other user leaves").hasSize(1);
    }

    @Test
    void aLongSearchLetsTheSameUsersNextOnePass() {
        List<SearchTurns.Turn> running = new ArrayList<>(fill("user"));
        running.removeLast().close();
        try (SearchTurns.Turn longOne = turns.take("user", () -> true)) {
            Thread next = Thread.startVirtualThread(
                    () -> turns.take("user", () -> true).close());

            await().pollInSameThread().until(() -> {
                longOne.checkpoint();
                return !next.isAlive();
            });
            assertThat(fill("user")).isEmpty();
        }
    }

    @Test
    void aCoordinatorsStepWaitsForATurnButPassesTheSearchesThatWait() throws InterruptedException {
        List<SearchTurns.Turn> running = fill("user");
        List<String> order = new CopyOnWriteArrayList<>();
        Thread search = waiting(() -> {
            try (var _ = turns.take("user", () -> true)) {
                order.add("search");
            }
        });
        Thread step = waiting(() -> turns.finish("user", () -> true, () -> order.add("step")));
        assertThat(order).isEmpty();

        running.getFirst().close();
        search.join();
        step.join();
        assertThat(order).containsExactly("step", "search");
    }

    private static Thread waiting(Runnable work) {
        Thread thread = Thread.startVirtualThread(work);
        await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return thread;
    }
}
