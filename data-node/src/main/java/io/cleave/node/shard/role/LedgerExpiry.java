package io.cleave.node.shard.role;

import io.cleave.engine.support.concurrent.Clock;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.storage.ledger.Ledger;
import java.util.List;
import java.util.function.Supplier;

/** Frees a core's old receipts and tombstones once its writes have stopped. While they go on, each write does that. */
public final class LedgerExpiry {
    private final Supplier<List<Ledger>> ledgers;
    private final Job job;

    public LedgerExpiry(RoleContext roleContext, Supplier<List<Ledger>> ledgers) {
        this.ledgers = ledgers;
        this.job = roleContext.job("ledger-expiry", this::forget);
    }

    /** The ledgers may have grown. */
    public void schedule() {
        job.wakeAfter(Ledger.RECEIPT_LIFE);
    }

    private void forget() {
        for (Ledger ledger : ledgers.get()) {
            ledger.forgetOld(Clock.MACHINE.millis());
            if (ledger.remembersWrites()) {
                schedule();
            }
        }
    }

    public void stop() {
        job.stop();
    }
}
