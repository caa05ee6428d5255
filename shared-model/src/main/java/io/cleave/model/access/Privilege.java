package io.cleave.model.access;

import java.util.Locale;

/** What a request needs. */
public enum Privilege {
    /** Any privilege at all. */
    ANY,
    /** To see a collection's settings, aliases, health and sizes. */
    VIEW,
    /** To search and get documents, and to see the mapping. */
    READ,
    WRITE,
    /** To create and delete a collection, and to change its mapping and settings. */
    MANAGE,
    /** To see the whole cluster, but no document. */
    MONITOR,
    ADMINISTER;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
