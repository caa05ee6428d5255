package io.cleave.tests.harness;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cleave.model.topology.RateLimit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** For tests that harm networks and disks. They share three nodes and two control planes, made whole after each. */
public abstract class OnIsolatedCluster {
    protected static final String NAME = "books";
    protected static IsolatedCluster cluster;

    @BeforeAll
    static void start() {
        assumeTrue(IsolatedCluster.isPossible(), "it needs root on Linux");
        cluster = IsolatedCluster.shared();
    }

    @AfterEach
    void makeWhole() {
        cluster.network().heal();
        cluster.nodeNames().forEach(node -> cluster.disk(node).free());
        cluster.up();
        cluster.node(1).limitRate(RateLimit.COPYING, null);
        cluster.node(1).delete("/" + NAME);
    }

    protected static String primary() {
        return Layouts.holder(cluster, NAME, true);
    }

    protected static String replica() {
        return Layouts.holder(cluster, NAME, false);
    }

    protected static String leader() {
        return await().atMost(Layouts.PATIENCE)
                .until(
                        () -> cluster.controlPlaneNames().stream()
                                .filter(cluster::leads)
                                .toList(),
                        leaders -> leaders.size() == 1)
                .getFirst();
    }

    protected static void cutFromControlPlanes(String node) {
        cluster.controlPlaneNames().forEach(controlPlane -> cluster.network().cut(node, controlPlane));
    }
}
