package io.cleave.node.cluster.topology;

import io.cleave.engine.support.memory.Heap;
import io.cleave.model.control.Vitals;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/** Gathers what the parts of a node have to say for its next heartbeat. */
@Component
public final class NodeVitals {
    private final AtomicLong segmentBytes = new AtomicLong();
    private final Map<String, Boolean> peers = new ConcurrentHashMap<>();

    /** About the heap that open segments take. */
    public AtomicLong segmentBytes() {
        return segmentBytes;
    }

    /** Whether each probed node answered last time. */
    public Map<String, Boolean> peers() {
        return peers;
    }

    Vitals read() {
        return new Vitals(Heap.BYTES, segmentBytes.get(), peers);
    }
}
