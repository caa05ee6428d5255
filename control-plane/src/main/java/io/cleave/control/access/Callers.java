package io.cleave.control.access;

import static java.util.Objects.requireNonNull;

import io.cleave.model.access.Identity;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

/** Carries an identity in Spring Security's context. */
public final class Callers {
    private Callers() {}

    /** The caller of a request that was let in. */
    public static Identity current() {
        return requireNonNull(find());
    }

    public static @Nullable Identity find() {
        return of(SecurityContextHolder.getContext().getAuthentication());
    }

    static @Nullable Identity of(@Nullable Authentication authentication) {
        return authentication != null && authentication.getPrincipal() instanceof Identity identity ? identity : null;
    }

    static Authentication token(Object principal) {
        return UsernamePasswordAuthenticationToken.authenticated(principal, null, List.of());
    }
}
