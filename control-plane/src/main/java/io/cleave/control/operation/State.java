package io.cleave.control.operation;

import java.util.Locale;

/** Where a task or an operation stands, in the words of the Rebalance API. */
public enum State {
    SUBMITTED,
    RUNNING,
    COMPLETED,
    FAILED,
    CANCELLED;

    public boolean hasEnded() {
        return this != SUBMITTED && this != RUNNING;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
