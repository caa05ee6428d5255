package io.cleave.node.coordination.following;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.node.coordination.remote.RemoteAction;
import io.cleave.node.coordination.remote.Remotes;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calls to one remote cluster. */
record LeaderLink(Remotes remotes, String remote) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LEASE_TIMEOUT = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(LeaderLink.class);

    <Q, A> A ask(RemoteAction<Q, A> action, Q request) {
        return remotes.call(remote, action, () -> request, Deadline.after(TIMEOUT), new Cancellation());
    }

    /** Nothing depends on it but how much is copied later, so a failure is only logged. No positions end the lease. */
    void lease(String followerId, String leaderId, Map<Integer, Long> positions) {
        try {
            var lease = new ToLeader.Lease(followerId, leaderId, positions);
            remotes.call(remote, ToLeader.LEASE, () -> lease, Deadline.after(LEASE_TIMEOUT), new Cancellation());
        } catch (CleaveException failure) {
            LOG.info("The lease of the follower {} stays as it was: {}", followerId, failure.reason());
        }
    }
}
