package io.cleave.control.standby;

import io.cleave.control.leader.Leader;
import io.cleave.control.store.Store;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** Comes before the security filters: a standby holds no topology, so only the leader knows the users. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class StandbyFilter extends OncePerRequestFilter {
    /** A call that comes between two leaders waits this long for the next. */
    private static final Duration TAKEOVER_WAIT = Duration.ofSeconds(12);

    private static final Duration POLL = Duration.ofMillis(100);

    private final Leader leader;
    private final Relay relay;

    StandbyFilter(Leader leader, Relay relay) {
        this.leader = leader;
        this.relay = relay;
    }

    /** Nodes find the leader themselves, and probes and meters are each process's own. */
    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return request.getRequestURI().startsWith("/internal/")
                || request.getRequestURI().startsWith("/actuator/");
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (Relay.hasRelayed(request)) {
            chain.doFilter(relay.asReceived(request), response);
            return;
        }
        long start = System.nanoTime();
        boolean stoodBy = false;
        while (leader.current().isEmpty() && System.nanoTime() - start < TAKEOVER_WAIT.toNanos()) {
            Optional<Store.Holder> rival = leader.rival();
            if (rival.isEmpty() && !stoodBy && !leader.expectsLeader()) {
                break;
            }
            stoodBy |= rival.isPresent();
            if (rival.isPresent()
                    && relay.pass(request, response, rival.get().address(), () -> isReplaced(rival.get()))) {
                return;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        chain.doFilter(request, response);
    }

    private boolean isReplaced(Store.Holder asked) {
        return leader.current().isPresent()
                || leader.rival().filter(rival -> !rival.equals(asked)).isPresent();
    }
}
