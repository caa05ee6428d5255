package io.cleave.node.rest.server;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.cors.CorsConfigBuilder;
import io.netty.handler.codec.http.cors.CorsHandler;
import java.util.Optional;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The other sites whose pages may call this node.
 *
 * @param allowOrigin each in full. No pattern is allowed, since a browser sends the credentials that it remembers along with
 *     a request that any page makes.
 */
@ConfigurationProperties("http.cors")
record CorsProperties(@DefaultValue Set<String> allowOrigin) {
    private static final long PREFLIGHT_SECONDS = 3600;

    CorsProperties {
        for (String origin : allowOrigin) {
            if (!origin.matches("[a-z][a-z-]*://[\\w.:\\[\\]-]+")) {
                throw new IllegalArgumentException(
                        "http.cors.allow-origin takes whole origins, such as https://tools.example:8443, and not "
                                + origin);
            }
        }
        allowOrigin = Set.copyOf(allowOrigin);
    }

    /** Answers a browser's preflight, and marks the answers that its page may read. Without origins there is none. */
    Optional<CorsHandler> handler() {
        return allowOrigin.isEmpty()
                ? Optional.empty()
                : Optional.of(new CorsHandler(CorsConfigBuilder.forOrigins(allowOrigin.toArray(String[]::new))
                        .allowCredentials()
                        .allowedRequestMethods(
                                HttpMethod.GET, HttpMethod.HEAD, HttpMethod.POST, HttpMethod.PUT, HttpMethod.DELETE)
                        .allowedRequestHeaders(
                                "Authorization",
                                "Accept",
                                "Content-Type",
                                "Content-Encoding",
                                "X-Requested-With",
                                "X-Opaque-Id",
                                "X-Elastic-Client-Meta")
                        .exposeHeaders("X-Elastic-Product", "X-Opaque-Id")
                        .maxAge(PREFLIGHT_SECONDS)
                        .build()));
    }
}
