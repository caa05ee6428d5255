package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IORunnable;
import org.jspecify.annotations.Nullable;

/** One aggregation of a search. */
public interface Aggregation {
    /** What {@code typed_keys} calls it. */
    String typeName();

    Aggregator start(Scope scope) throws IOException;

    Result newResult();

    /** Its state on one node. */
    interface Aggregator {
        Sink open(LeafReaderContext leaf) throws IOException;

        /** A quicker way than {@link #open} to take every document of a segment, if it has one. */
        default @Nullable IORunnable shortCut(LeafReaderContext leaf) throws IOException {
            return null;
        }

        /** Writes what {@link Result#merge} reads. It may be asked twice, and for a bucket that it never saw. */
        void write(int bucket, WireWriter out) throws IOException;
    }

    /** Takes the documents of one segment. It must not change the rows. */
    @FunctionalInterface
    interface Sink {
        void accept(Rows rows) throws IOException;
    }

    /** Its state for one bucket on the coordinator. */
    interface Result {
        void merge(WireReader in);

        /** Writes what it has merged, in the form that it reads, for another process to go on with. */
        void write(WireWriter out);

        /** Its part of the answer, once everything has been merged. */
        Reduced reduce(Reducing reducing);

        /** The number that buckets are ordered by, for the rest of a path such as {@code sales>price.max}. */
        default double value(List<String> path) {
            throw Options.illegal("Invalid aggregation order path: it must lead through single buckets to a metric");
        }
    }

    /** The state of a metric, which is its own part of the answer. */
    interface MetricResult extends Result, Reduced.Metric {
        @Override
        default Reduced reduce(Reducing reducing) {
            return this;
        }

        @Override
        double value(List<String> path);
    }

    /** The state of a metric that comes to some figures. */
    interface Figured extends MetricResult {
        Figures figures();

        @Override
        default Reduced reduce(Reducing reducing) {
            return figures();
        }

        @Override
        default double value(List<String> path) {
            return figures().value(path);
        }

        @Override
        default void render(Rendering out) {
            figures().render(out);
        }
    }
}
