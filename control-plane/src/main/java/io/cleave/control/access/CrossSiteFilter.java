package io.cleave.control.access;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Refuses a request that another site made a browser send. A browser adds remembered credentials to such a request, and
 * the Rebalance API acts on a GET, so an image on any page could otherwise reshard a collection.
 */
final class CrossSiteFilter extends OncePerRequestFilter {

    private final Set<String> harmlessMethods;

    CrossSiteFilter(Set<String> harmlessMethods) {
        this.harmlessMethods = harmlessMethods;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (!harmlessMethods.contains(request.getMethod()) && isFromAnotherSite(request)) {
            JsonAnswer.refuse(response, HttpStatus.FORBIDDEN, "a request that another site caused is refused");
        } else {
            chain.doFilter(request, response);
        }
    }

    private static boolean isFromAnotherSite(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        // Browsers send that header only over TLS and to loopback.
        String ours = "https?://" + Pattern.quote(String.valueOf(request.getHeader(HttpHeaders.HOST))) + "(/.*)?";
        return Stream.of(HttpHeaders.ORIGIN, HttpHeaders.REFERER)
                .map(request::getHeader)
                .anyMatch(source -> source != null && !source.matches(ours));
    }
}
