package io.cleave.tests.harness;

import io.cleave.control.testing.Postgres;
import io.cleave.model.topology.RateLimit;
import org.junit.jupiter.api.AfterEach;

/** For tests that harm processes. They share three nodes on PostgreSQL, which are made whole after each. */
public abstract class OnLocalCluster {
    protected static final String NAME = "books";
    protected static final String database = Postgres.newDatabase();
    protected static final LocalCluster cluster = LocalCluster.start(3, "--database", database);

    @AfterEach
    void makeWhole() {
        cluster.up();
        cluster.node(1).limitRate(RateLimit.COPYING, null);
        cluster.node(1).limitRate(RateLimit.SETTLING, null);
        cluster.node(1).delete("/" + NAME);
    }

    protected static String primary() {
        return Layouts.holder(cluster, NAME, true);
    }

    protected static String replica() {
        return Layouts.holder(cluster, NAME, false);
    }
}
