package io.cleave.node.coordination.search;

import io.cleave.engine.search.query.DocumentSource;
import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.SearchFlow;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.search.segment.Statistics;
import java.util.Map;

/** The documents that a search covers, in this cluster or in several. */
public interface Coverage {
    Statistics statistics(PartTask task, SearchRun run);

    SearchResult search(PartTask task, SearchRun run);

    /** Where the look-ups of queries read. */
    DocumentSource documents();

    default SearchResult search(SearchRequest request, SearchOptions options, long holdMillis) {
        return flow(options, SearchRun.start(request.timeout(), options, holdMillis))
                .run(request);
    }

    /** The first task of a search, with the statistics of everything covered if it scores with those. */
    default PartTask task(SearchRequest request, SearchOptions options, SearchRun run) {
        return scored(flow(options, run).task(request), options, run);
    }

    private SearchFlow flow(SearchOptions options, SearchRun run) {
        return new SearchFlow(documents(), task -> search(scored(task, options, run), run));
    }

    private PartTask scored(PartTask task, SearchOptions options, SearchRun run) {
        return options.sharedStatistics()
                ? task.scoringWith(Map.of(PartTask.EVERY_COLLECTION, statistics(task, run)))
                : task;
    }

    /** The newest state of some collections, whatever their layout when they are searched. */
    interface Live extends Coverage {
        /** Holds the newest readers for the run's {@code holdMillis}. */
        Held hold(SearchRun run);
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
