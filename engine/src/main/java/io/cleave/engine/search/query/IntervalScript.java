package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.DocumentScript;
import io.cleave.engine.script.Execution;
import io.cleave.engine.script.Script;
import io.cleave.engine.script.runtime.Scriptable;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.lucene.queries.intervals.FilteredIntervalsSource;
import org.apache.lucene.queries.intervals.IntervalIterator;
import org.apache.lucene.queries.intervals.IntervalsSource;

/** A script that is given each {@code interval} of a rule, and says whether to keep it. */
final class IntervalScript extends Execution {
    private final BooleanSupplier wanted = DocumentScript.WANTED.orElse(() -> true);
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

    static IntervalsSource filter(IntervalsSource intervals, Script script) {
        IntervalScript execution = new IntervalScript(script);
        // The cache of filters tells sources apart by their names.
        return new FilteredIntervalsSource("script " + UUID.randomUUID(), intervals) {
            @Override
            protected boolean accept(IntervalIterator next) {
                execution.interval = new Interval(next.start(), next.end(), next.gaps());
                return execution.runForTruth();
            }
        };
    }

    @Scriptable(variable = "interval")
    Interval interval() {
        return interval;
    }

    @Override
    protected void checkpoint() {
        if (!wanted.getAsBoolean()) {
            throw new CleaveException(ErrorCode.SEARCH_TIMEOUT, "Time exceeded: a script of the search did not finish");
        }
    }
}
