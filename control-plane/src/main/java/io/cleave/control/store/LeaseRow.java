package io.cleave.control.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** The one row that control planes compete for. Only {@link LeaseRows} changes it, on the database's clock. */
@Entity
@Table(name = "lease")
class LeaseRow {
    static final int ID = 1;

    @Id
    int id;

    long epoch;
    String clusterId = "";

    String holder = "";

    String address = "";
}
