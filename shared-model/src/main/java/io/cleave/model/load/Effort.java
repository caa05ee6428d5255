package io.cleave.model.load;

/**
 * Processor time and requests.
 *
 * @param searchMicros spent on searches, which any copy of a shard can take
 * @param primaryMicros spent on writes and gets, which only its primary can
 */
public record Effort(long searchMicros, long primaryMicros, long searches, long writes) {
    public static final Effort NONE = new Effort(0, 0, 0, 0);

    public long micros() {
        return searchMicros + primaryMicros;
    }

    public Effort plus(Effort other) {
        return new Effort(
                searchMicros + other.searchMicros,
                primaryMicros + other.primaryMicros,
                searches + other.searches,
                writes + other.writes);
    }

    /** The part that {@code count} of {@code all} equal requests made. */
    public Effort part(int count, int all) {
        return new Effort(
                searchMicros * count / all, primaryMicros * count / all, searches * count / all, writes * count / all);
    }

    /** What one of a shard's copies bears of the shard's effort. */
    public long microsOn(int copies, boolean primary) {
        return searchMicros / copies + (primary ? primaryMicros : 0);
    }
}
