package io.cleave.control.store;

import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Table;

/** One part of the state, as JSON. The schema's version is the version of that JSON too. */
@Entity
@Table(name = "state")
class StateRow {
    enum Kind {
        NODE,
        COLLECTION,
        DELETED_COLLECTION,
        ENTRY,
        OPERATION,
        TASK
    }

    /** {@code part} tells apart the tasks of one operation, and is empty for all else. */
    @Embeddable
    record Key(@Enumerated(EnumType.STRING) Kind kind, String name, String part) {}

    @EmbeddedId
    Key id = new Key(Kind.NODE, "", "");

    String body = "";
}
