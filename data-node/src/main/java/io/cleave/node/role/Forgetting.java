package io.cleave.node.role;

import io.cleave.node.concurrent.Job;
import io.cleave.node.ledger.Ledger;
import java.util.List;
import java.util.function.Supplier;

/** Frees a core's old receipts and tombstones once its writes have stopped. While they go on, each write does that. */
public final class Forgetting {
    private final Supplier<List<Ledger>> ledgers;
    private final Job job;

    public Forgetting(Tenure tenure, Supplier<List<Ledger>> ledgers) {
        this.ledgers = ledgers;
        this.job = tenure.job("forgetting", this::forget);
    }

    /** The ledgers may have grown. */
    public void schedule() {
        job.wakeAfter(Ledger.RECEIPT_LIFE);
    }

    private void forget() {
        for (Ledger ledger : ledgers.get()) {
            ledger.forgetOld(System.currentTimeMillis());
            if (ledger.remembersWrites()) {
                schedule();
            }
        }
    }

    public void stop() {
        job.stop();
    }
}
