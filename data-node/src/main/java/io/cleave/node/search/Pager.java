package io.cleave.node.search;

import io.cleave.model.topology.Topology;
import io.cleave.node.names.Target;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/** Pages through everything that a search matches in held readers. */
final class Pager {
    private final Searches searches;
    private final List<Placed> held;
    private final Lock turning = new ReentrantLock();
    private Task task;
    private long matches = -1;

    private Pager(Searches searches, List<Placed> held, Task task) {
        this.searches = searches;
        this.held = held;
        this.task = task;
    }

    /** A pager, and its first page. */
    record Started(Pager pager, SearchResult first) {}

    static Started start(
            Searches searches,
            Function<Topology, List<Target>> targets,
            Preference preference,
            SearchRequest request,
            boolean sharedStatistics,
            long holdMillis) {
        List<Placed> held = searches.hold(targets, preference, holdMillis);
        try {
            Pager pager = new Pager(
                    searches, held, searches.task(request, System.currentTimeMillis(), held, null, sharedStatistics));
            return new Started(pager, pager.next(holdMillis));
        } catch (RuntimeException failure) {
            searches.release(held);
            throw failure;
        }
    }

    SearchResult next(long holdMillis) {
        turning.lock();
        try {
            SearchResult result = searches.searchHeld(task, held, holdMillis);
            matches = matches < 0 ? result.matches() : matches;
            result.setMatches(matches);
            if (!result.page().isEmpty()) {
                task = task.with(List.of(result.page().getLast().withJson(null)), true);
            }
            return result;
        } finally {
            turning.unlock();
        }
    }

    long release() {
        return searches.release(held);
    }
}
