package io.cleave.node.rest.http;

import io.cleave.model.access.Privilege;

/** What a route needs of its caller. Without it, on the cluster or on some name, the handler never runs. */
public enum Need {
    /** For the probes, which are also admitted without credentials. */
    NONE(Privilege.ANY, Privilege.VIEW),
    /** Any user or key that has a role. */
    ANY(Privilege.ANY, Privilege.VIEW),
    VIEW(Privilege.VIEW, Privilege.VIEW),
    READ(Privilege.READ, Privilege.READ),
    WRITE(Privilege.WRITE, Privilege.WRITE),
    /** For a route that searches, and then writes. Each write is checked by itself. */
    READ_AND_WRITE(Privilege.WRITE, Privilege.READ),
    MANAGE(Privilege.MANAGE, Privilege.MANAGE),
    MONITOR(Privilege.MONITOR, Privilege.VIEW),
    ADMINISTER(Privilege.ADMINISTER, Privilege.ADMINISTER);

    private final Privilege privilege;
    private final Privilege onNames;

    Need(Privilege privilege, Privilege onNames) {
        this.privilege = privilege;
        this.onNames = onNames;
    }

    public Privilege privilege() {
        return privilege;
    }

    /** What each name in an index expression needs. A get or a write by id checks for itself. */
    public Privilege onNames() {
        return onNames;
    }
}
