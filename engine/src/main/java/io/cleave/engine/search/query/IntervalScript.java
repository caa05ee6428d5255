package io.cleave.engine.search.query;

import io.cleave.engine.script.Execution;
import io.cleave.engine.script.Script;
import io.cleave.engine.script.runtime.Scriptable;
import java.io.IOException;
import java.util.UUID;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.queries.intervals.FilteredIntervalsSource;
import org.apache.lucene.queries.intervals.IntervalFilter;
import org.apache.lucene.queries.intervals.IntervalIterator;
import org.apache.lucene.queries.intervals.IntervalsSource;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/** A script that is given each {@code interval} of a rule, and says whether to keep it. */
final class IntervalScript extends Execution {
    private Interval interval = new Interval(0, 0, 0);

    record Interval(int start, int end, int gaps) {
        @Scriptable
        int getStart() {
            return start;
        }

        @Scriptable
        int getEnd() {
            return end;
        }

        @Scriptable
        int getGaps() {
            return gaps;
        }
    }

    private IntervalScript(Script script) {
        super(script);
    }

    static IntervalsSource filter(IntervalsSource intervals, Script script, @Nullable VisibleDocuments visible) {
        IntervalScript execution = new IntervalScript(script);
        // The cache of filters tells sources apart by their names.
        return new FilteredIntervalsSource("script " + UUID.randomUUID(), intervals) {
            // Lucene may ask for a document's intervals before it has tried the search's filter on it.
            @Override
            public @Nullable IntervalIterator intervals(String field, LeafReaderContext leaf) throws IOException {
                IntervalIterator all = in.intervals(field, leaf);
                Bits seen = all == null || visible == null ? null : visible.in(leaf);
                return all == null
                        ? null
                        : new IntervalFilter(all) {
                            @Override
                            protected boolean accept() {
                                return (seen == null || seen.get(all.docID())) && execution.keeps(all);
                            }
                        };
            }

            @Override
            protected boolean accept(IntervalIterator next) {
                return execution.keeps(next);
            }
        };
    }

    private boolean keeps(IntervalIterator next) {
        interval = new Interval(next.start(), next.end(), next.gaps());
        return runForTruth();
    }

    @Scriptable(variable = "interval")
    Interval interval() {
        return interval;
    }
}
