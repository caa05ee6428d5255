package io.cleave.control.access;

import io.cleave.model.access.Audit;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Identity;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Finds the caller, from the {@code Authorization} header or else the console's session. A session holds only a ticket,
 * which is looked up for every request, so a change of roles or password takes effect at once.
 */
final class IdentityFilter extends OncePerRequestFilter {
    private final Authenticator authenticator;
    private final KnownTopology topology;
    private final Audit audit;

    IdentityFilter(Authenticator authenticator, KnownTopology topology, Audit audit) {
        this.audit = audit;
        this.authenticator = authenticator;
        this.topology = topology;
    }

    /** An error page shows who is logged in, too. */
    @Override
    protected boolean shouldNotFilterErrorDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        Authentication session = SecurityContextHolder.getContext().getAuthentication();
        Identity identity = null;
        if (header != null) {
            try {
                identity = authenticator.authenticate(header, request.getRemoteAddr());
            } catch (CleaveException refusal) {
                audit.refused(
                        authenticator.claimedBy(header),
                        request.getRemoteAddr(),
                        describe(request),
                        refusal.code().status());
                JsonAnswer.refuse(request, response, topology.explain(refusal));
                return;
            }
        } else if (session != null && session.getPrincipal() instanceof String ticket) {
            identity = authenticator.resume(ticket);
        } else if (session != null && session.getPrincipal() instanceof SingleSignOn.Person person) {
            identity = authenticator.resume(person.user.ticket());
        }
        // A new context, for the old one may be the session's own.
        SecurityContextHolder.setContext(
                identity == null ? new SecurityContextImpl() : new SecurityContextImpl(Callers.token(identity)));
        chain.doFilter(request, response);
        if (identity != null
                && response.getStatus() == ErrorCode.FORBIDDEN.status()
                && request.getDispatcherType() == DispatcherType.REQUEST) {
            audit.refused(identity.label(), request.getRemoteAddr(), describe(request), response.getStatus());
        }
    }

    private static String describe(HttpServletRequest request) {
        return request.getMethod() + " " + request.getRequestURI();
    }
}
