package io.cleave.node.coordination.byquery;

import io.cleave.node.coordination.search.Matches;
import java.util.List;
import java.util.function.Predicate;

/** Where a task finds its documents. */
public interface Source {
    /** Starts reading the matches as they are now. */
    Batches open(int batchSize);

    /** One thread at a time may use it. */
    interface Batches extends AutoCloseable {
        long total();

        /** Empty at the end. */
        List<Matches.Match> next();

        /** Picks the matches whose collections still exist now. */
        Predicate<Matches.Match> stillThere();

        /** How often a batch was asked for again, because a node had no memory for it. */
        int retries();

        @Override
        void close();
    }
}
