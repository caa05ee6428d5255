package io.cleave.node.coordination.following;

import org.jspecify.annotations.Nullable;

/**
 * How a follower has done since this node took it up.
 *
 * @param lagMillis the follower holds every write that its leader had acknowledged this long ago
 * @param copies how often it has begun to copy the whole collection
 */
public record FollowStatus(
        boolean copying,
        long lagMillis,
        long bytesBehind,
        long writes,
        long copies,
        @Nullable String failure) {
    /** One thread writes, and any may read. */
    static final class Tracker {
        private boolean copying = true;
        private long completeAtMillis = System.currentTimeMillis();
        private long bytesBehind;
        private long writes;
        private long copies;
        private boolean hasLeader = true;
        private @Nullable String failure = "it has yet to hear from its leader";

        synchronized void read(long startMillis, boolean copying, long bytesBehind, @Nullable String failure) {
            hasLeader = true;
            this.copying = copying;
            this.bytesBehind = bytesBehind;
            this.failure = failure;
            if (!copying && bytesBehind == 0 && failure == null) {
                completeAtMillis = startMillis;
            }
        }

        synchronized void wrote(int count) {
            writes += count;
        }

        synchronized void copyStarted() {
            copying = true;
            copies++;
        }

        /** Whether this is news. */
        synchronized boolean failed(String reason) {
            boolean isNew = !reason.equals(failure);
            failure = reason;
            return isNew;
        }

        synchronized void orphaned(String reason) {
            hasLeader = false;
            failure = reason;
        }

        synchronized boolean hasLeader() {
            return hasLeader;
        }

        synchronized FollowStatus now() {
            return new FollowStatus(
                    copying, System.currentTimeMillis() - completeAtMillis, bytesBehind, writes, copies, failure);
        }
    }
}
