package io.cleave.node.search;

import io.cleave.node.segment.Statistics;
import java.util.List;

/** The documents that a search covers, in this cluster or in several. */
public interface Coverage {
    Statistics statistics(Task task, Run run);

    SearchResult search(Task task, Run run);

    default SearchResult search(SearchRequest request, SearchOptions options, long holdMillis) {
        Run run = Run.start(request.timeout(), options, holdMillis);
        return search(task(request, options, run), run);
    }

    /** The first task of a search, with the statistics of everything covered if it scores with those. */
    default Task task(SearchRequest request, SearchOptions options, Run run) {
        Task task = new Task(request, System.currentTimeMillis(), "", null, List.of(), true);
        return options.sharedStatistics() ? task.scoringWith(statistics(task, run)) : task;
    }

    /** The newest state of some collections, whatever their layout when they are searched. */
    interface Live extends Coverage {
        /** Holds the newest readers for the run's {@code holdMillis}. */
        Held hold(Run run);
    }

    /** Readers that stay as they are. Each search holds them for its run's {@code holdMillis} longer. */
    interface Held extends Coverage {
        /** Lets any node find them again. */
        String id();

        int shards();

        /** Ends the holds, and returns how many were still there. Those out of reach run out by themselves. */
        long release();
    }
}
