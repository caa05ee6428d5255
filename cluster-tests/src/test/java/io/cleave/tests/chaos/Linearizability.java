package io.cleave.tests.chaos;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Searches for an order of one key's calls that respects their times and explains their results, after Wing and Gong. */
final class Linearizability {
    private record Step(BitSet done, Call.State state) {}

    private Linearizability() {}

    /** Empty if there is such an order; otherwise the calls around the furthest point that any order reached. */
    static List<Call> unexplained(List<Call> history) {
        List<Call> calls = history.stream()
                .filter(call -> call.writes() || call.isAnswered())
                .sorted(Comparator.comparingLong(Call::startNanos))
                .toList();
        Step first = new Step(new BitSet(), Call.State.UNWRITTEN);
        Set<Step> seen = new HashSet<>(Set.of(first));
        Deque<Step> open = new ArrayDeque<>(seen);
        int furthest = 0;
        while (!open.isEmpty()) {
            Step step = open.pop();
            // A call may come next only if it started before every call that is left had ended.
            long earliestEnd = Long.MAX_VALUE;
            int blocking = -1;
            for (int next = step.done.nextClearBit(0);
                    next < calls.size() && calls.get(next).startNanos() <= earliestEnd;
                    next = step.done.nextClearBit(next + 1)) {
                Call call = calls.get(next);
                if (call.endNanos() < earliestEnd) {
                    earliestEnd = call.endNanos();
                    blocking = next;
                }
                BitSet done = (BitSet) step.done.clone();
                done.set(next);
                // An unanswered write is tried last, since most never took effect or are needed only later.
                call.after(step.state)
                        .map(state -> new Step(done, state))
                        .filter(seen::add)
                        .ifPresent(call.isAnswered() ? open::push : open::addLast);
            }
            if (blocking < 0) {
                return List.of();
            }
            furthest = Math.max(furthest, blocking);
        }
        return calls.subList(Math.max(0, furthest - 8), Math.min(calls.size(), furthest + 4));
    }
}
