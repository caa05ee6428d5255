package io.cleave.tests.traffic;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Cluster;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;

/** Sends each request to any node but one that is about to be harmed, so that no request has an excuse to fail. */
public final class Clients {
    private final Cluster cluster;
    private final List<ReentrantReadWriteLock> gates;

    Clients(Cluster cluster) {
        this.cluster = cluster;
        this.gates = IntStream.range(0, cluster.nodeCount())
                .mapToObj(_ -> new ReentrantReadWriteLock())
                .toList();
    }

    public Answer send(String method, String path, Object body) {
        while (true) {
            int node = ThreadLocalRandom.current().nextInt(gates.size());
            Lock gate = gates.get(node).readLock();
            if (!gates.get(node).hasQueuedThreads() && gate.tryLock()) {
                try {
                    return cluster.node(node + 1).send(method, path, body);
                } finally {
                    gate.unlock();
                }
            }
        }
    }

    /** Lets the process finish its clients' requests, and sends it none while the harm lasts. */
    public void avoiding(String process, Runnable harm) {
        if (!process.startsWith("node-")) {
            harm.run();
            return;
        }
        Lock gate = gates.get(Integer.parseInt(process.substring("node-".length())) - 1)
                .writeLock();
        gate.lock();
        try {
            harm.run();
        } finally {
            gate.unlock();
        }
    }
}
