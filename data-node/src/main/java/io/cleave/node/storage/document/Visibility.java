package io.cleave.node.storage.document;

/** The values of {@code refresh}: false, true and wait_for. */
public enum Visibility {
    LATER,
    REFRESH,
    AWAIT_REFRESH
}
