package io.cleave.control.reconcile;

/** Where a reshard stands. It is stored, by name, in the transaction that stores the topology it leads to. */
public enum ReshardStep {
    /** The targets are built, and follow their sources. Dropping them undoes everything. */
    BUILD,
    /** The targets own the ranges and read their sources to the seal. From here the reshard only rolls forward. */
    CUT_OVER,
    /** The targets serve and the sources are gone, but a live replica is not in sync. */
    REPLICATE,
    DONE
}
