package io.cleave.node.storage.index;

import org.apache.lucene.store.RateLimiter;

/** Is asked to pause a Lucene file after so many bytes, and follows something other than a fixed rate. */
abstract class Pace extends RateLimiter {
    private final long bytesPerPause;

    Pace(long bytesPerPause) {
        this.bytesPerPause = bytesPerPause;
    }

    @Override
    public final long getMinPauseCheckBytes() {
        return bytesPerPause;
    }

    @Override
    public final double getMBPerSec() {
        return Double.POSITIVE_INFINITY;
    }

    @Override
    public final void setMBPerSec(double rate) {
        throw new UnsupportedOperationException("this pace has no fixed rate");
    }
}
