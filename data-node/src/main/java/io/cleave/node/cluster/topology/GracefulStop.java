package io.cleave.node.cluster.topology;

import io.cleave.engine.support.concurrent.Deadline;
import java.time.Duration;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** The first step of a stop: the node hands its primaries over while it still serves. */
@Component
final class GracefulStop implements SmartLifecycle {
    /** Long enough for a replica that has just restarted to catch up. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final ControlLink link;
    private volatile boolean running;

    GracefulStop(ControlLink link) {
        this.link = link;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        link.handOver(Deadline.after(PATIENCE));
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
