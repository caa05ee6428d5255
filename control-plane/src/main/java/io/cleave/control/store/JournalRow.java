package io.cleave.control.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.jspecify.annotations.Nullable;

/** One topology version. Its hash is kept for good, and the body of its change for a while. */
@Entity
@Table(name = "journal")
class JournalRow {
    @Id
    long version;

    String hash = "";

    @Nullable
    String body;
}
