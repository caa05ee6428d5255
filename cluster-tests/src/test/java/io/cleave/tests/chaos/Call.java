package io.cleave.tests.chaos;

import java.util.Optional;

/**
 * One request about one key. Every written value is unique, so a value also stands for the write that made it.
 *
 * @param value what a write stores, or {@link #ABSENT} to delete; unused by a read
 * @param expected the value that the key must have for the write to apply, or {@link #ANY}
 */
record Call(boolean writes, long value, long expected, long startNanos, long endNanos, Result result) {
    static final long ABSENT = -1;
    static final long ANY = -2;

    /** A key's state. The version 0 stands for one that no answer has shown. */
    record State(long value, long version) {
        static final State UNWRITTEN = new State(ABSENT, 0);
    }

    sealed interface Result {
        /** No answer came, so a write may take effect at any later time, or never. */
        record Unknown() implements Result {}

        record Applied(boolean existed, long version) implements Result {}

        record Conflict() implements Result {}

        /** The version means nothing for an absent key. */
        record Seen(long value, long version) implements Result {}
    }

    static Call write(long value, long expected, long startNanos) {
        return new Call(true, value, expected, startNanos, Long.MAX_VALUE, new Result.Unknown());
    }

    static Call read(long startNanos) {
        return new Call(false, ABSENT, ANY, startNanos, Long.MAX_VALUE, new Result.Unknown());
    }

    Call answered(Result answer, long nanos) {
        return new Call(writes, value, expected, startNanos, nanos, answer);
    }

    boolean isAnswered() {
        return !(result instanceof Result.Unknown);
    }

    /** The state after this call, if it could have had its result in the given one. */
    Optional<State> after(State state) {
        boolean permitted = expected == ANY || expected == state.value;
        boolean exists = state.value != ABSENT;
        return switch (result) {
            case Result.Unknown() ->
                Optional.of(new State(value, exists && state.version > 0 ? state.version + 1 : 0))
                        .filter(_ -> writes && permitted);
            case Result.Conflict() -> Optional.of(state).filter(_ -> !permitted);
            case Result.Applied(boolean existed, long version) -> {
                // A deleted key's version is forgotten after a while.
                boolean follows = state.version == 0 || version == state.version + 1 || (!exists && version == 1);
                yield Optional.of(new State(value, version)).filter(_ -> permitted && existed == exists && follows);
            }
            case Result.Seen(long seen, long version) ->
                Optional.of(exists ? new State(seen, version) : state)
                        .filter(_ ->
                                seen == state.value && (!exists || state.version == 0 || version == state.version));
        };
    }
}
