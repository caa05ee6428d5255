package io.cleave.tests.wide;

import io.cleave.tests.harness.LocalCluster;

/** A cluster with a node of each kind, which the tests of this package share. Whoever kills a process starts it again. */
final class Tiered {
    static final int HOT = 1;
    static final int COLD = 2;
    static final int INGEST = 3;

    /** It has no role, and connects to no remote. */
    static final int COORDINATOR = 4;

    private static LocalCluster cluster;

    private Tiered() {}

    static synchronized LocalCluster cluster() {
        if (cluster == null) {
            String options = """
                    --roles node-1=data --roles node-2=data --roles node-3=ingest --roles node-4=
                    --attribute node-1:tier=hot --attribute node-2:tier=cold --zone node-2=basement
                    --attribute node-3:gateway=true --attribute node-4:gateway=true
                    --set node-4:cluster.remote.connect=false""";
            cluster = LocalCluster.start(4, options.split("\\s+"));
        }
        return cluster;
    }
}
