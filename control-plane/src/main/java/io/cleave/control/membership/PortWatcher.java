package io.cleave.control.membership;

import io.cleave.model.topology.Node;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knocks at the transport port of each node that has missed heartbeats, so that a killed one is given up early. */
public final class PortWatcher implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(100);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(1);
    private static final Logger log = LoggerFactory.getLogger(PortWatcher.class);

    private final Membership membership;
    private final Set<String> knocking = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("port-watcher").daemon().factory());

    private PortWatcher(Membership membership) {
        this.membership = membership;
    }

    public static PortWatcher start(Membership membership) {
        PortWatcher watcher = new PortWatcher(membership);
        var _ = watcher.timer.scheduleWithFixedDelay(
                watcher::knockAtSuspects, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return watcher;
    }

    private void knockAtSuspects() {
        for (NodeReports suspect : membership.suspects()) {
            if (knocking.add(suspect.node().name())) {
                Thread.startVirtualThread(() -> knock(suspect));
            }
        }
    }

    private void knock(NodeReports suspect) {
        Node node = suspect.node();
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(node.host(), node.transportPort()), (int) CONNECT_TIMEOUT.toMillis());
        } catch (ConnectException refused) {
            membership.portRefused(suspect);
        } catch (IOException unreachable) {
            // Says nothing of the process: only its silence can decide.
            log.debug("cannot reach {}", node.name(), unreachable);
        } finally {
            knocking.remove(node.name());
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
