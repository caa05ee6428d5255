package io.cleave.control.access;

import io.cleave.control.leader.Leader;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** The last topology that this process published, by which it checks credentials while its database is down too. */
@Component
final class KnownTopology implements Supplier<Topology> {
    private final Leader leader;
    private volatile Topology last = Topology.NONE;

    KnownTopology(Leader leader) {
        this.leader = leader;
    }

    @Override
    public Topology get() {
        leader.current().ifPresent(active -> last = active.published().topology());
        return last;
    }

    /** A process that has never led knows no user but {@code admin}, so it must not call a password wrong. */
    CleaveException explain(CleaveException refusal) {
        return (refusal.code() == ErrorCode.SECURITY || refusal.code() == ErrorCode.FORBIDDEN) && get().version() == 0
                ? new CleaveException(
                        ErrorCode.CONTROL_PLANE_UNAVAILABLE,
                        "this control plane does not lead, so it can check only the password of [admin], which this is not")
                : refusal;
    }
}
