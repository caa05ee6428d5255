package io.cleave.control.leader;

import io.cleave.control.config.ControlSettings;
import io.cleave.control.membership.PortWatcher;
import io.cleave.control.reconcile.Reshard;
import io.cleave.control.store.Store;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;

/** Competes for the lease, leads while it holds it, and competes again. The process is ready while it or another leads. */
@Component
public final class Leader implements SmartLifecycle, HealthIndicator {
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final Logger log = LoggerFactory.getLogger(Leader.class);

    private static final String CUT_OFF = "cannot use its database";

    private final Store store;
    private final OwnAddress address;
    private final Reshard.Limits limits;
    private final Timer commits;
    private final Thread thread = Thread.ofPlatform().name("leader").unstarted(this::run);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable ActiveLeader activeLeader;
    private volatile Store.@Nullable Holder rival;
    private volatile String whyNotLeading = "is starting";

    Leader(Store store, OwnAddress address, ControlSettings settings, MeterRegistry meters) {
        this.store = store;
        this.address = address;
        this.limits = new Reshard.Limits(
                settings.reshard().nodeAbsence(),
                settings.reshard().pinnedLogSize().toBytes());
        this.commits = Timer.builder("cleave.topology.commit")
                .description("Transactions that change the state")
                .register(meters);
    }

    /** The running leadership, or a retryable refusal that says why there is none. */
    public ActiveLeader activeLeader() {
        return current().orElseThrow(this::unavailable);
    }

    public Optional<ActiveLeader> current() {
        return Optional.ofNullable(activeLeader);
    }

    /** The control plane that this one stands by for. */
    public Optional<Store.Holder> rival() {
        return Optional.ofNullable(rival);
    }

    /** Whether it will soon lead or know who does, as when it has just started or is loading the state. */
    public boolean expectsLeader() {
        return stopped.getCount() > 0 && !whyNotLeading.equals(CUT_OFF);
    }

    private void run() {
        try {
            do {
                try {
                    Optional<Store.Takeover> takeover = store.takeOver(address.url());
                    rival = takeover.isPresent() ? null : store.otherHolder().orElse(null);
                    if (takeover.isPresent()) {
                        lead(takeover.get());
                    } else if (becomes("stands by: another one holds the lease")) {
                        log.info("the control plane {}", whyNotLeading);
                    }
                } catch (RuntimeException failure) {
                    rival = null;
                    if (becomes(CUT_OFF)) {
                        log.warn(
                                "the control plane {}: {}",
                                whyNotLeading,
                                NestedExceptionUtils.getMostSpecificCause(failure)
                                        .toString());
                        log.debug("the failure in full", failure);
                    }
                }
            } while (!stopped.await(RETRY.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void lead(Store.Takeover takeover) throws InterruptedException {
        ActiveLeader started = new ActiveLeader(store, takeover, limits, commits);
        log.info(
                "leading cluster {} from topology {}, in epoch {}",
                takeover.state().topology().clusterId(),
                takeover.state().topology().version(),
                takeover.epoch());
        whyNotLeading = "has stopped leading";
        activeLeader = started;
        try (var _ = PortWatcher.start(started.membership())) {
            while (stopped.getCount() > 0 && started.step()) {
                // Each step waits for something to do.
            }
        } finally {
            activeLeader = null;
            started.end(unavailable());
        }
        store.release(takeover.epoch());
    }

    private boolean becomes(String reason) {
        boolean changed = !reason.equals(whyNotLeading);
        whyNotLeading = reason;
        return changed;
    }

    private CleaveException unavailable() {
        return new CleaveException(ErrorCode.CONTROL_PLANE_UNAVAILABLE, "this control plane " + whyNotLeading);
    }

    @Override
    public Health health() {
        return activeLeader != null || rival != null
                ? Health.up().build()
                : Health.outOfService().withDetail("reason", whyNotLeading).build();
    }

    @Override
    public void start() {
        thread.start();
    }

    /** Runs before the web server stops, so that the requests that wait for a change are let go first. */
    @Override
    public void stop() {
        // No interrupt: it would close the embedded database's file under a commit.
        stopped.countDown();
        current().ifPresent(ActiveLeader::wake);
        try {
            thread.join();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return thread.isAlive();
    }
}
