package io.cleave.model.topology;

/** The levels that this release speaks: its own, and the one before. */
public final class Release {
    private Release() {}

    public static int lowestLevel() {
        return 1;
    }

    public static int highestLevel() {
        return 1;
    }
}
