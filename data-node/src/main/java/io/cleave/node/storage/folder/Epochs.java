package io.cleave.node.storage.folder;

/** An epoch is one run of one primary: a term and a count of starts in one number, which orders as they do. */
public final class Epochs {
    private static final int START_BITS = 34;

    private Epochs() {}

    static long of(long term, long starts) {
        return term << START_BITS | starts;
    }

    public static long term(long epoch) {
        return epoch >>> START_BITS;
    }
}
