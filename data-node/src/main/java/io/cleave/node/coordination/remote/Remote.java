package io.cleave.node.coordination.remote;

import io.cleave.engine.support.json.Errors;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster's settings say of one remote.
 *
 * @param timeout for a call whose caller sets none
 * @param attribute that a node must have, as {@code true}, to be a gateway
 * @param sealedCredentials as {@link CredentialCipher} sealed them
 */
public record Remote(
        String name,
        List<URI> seeds,
        boolean skipUnavailable,
        Duration timeout,
        int connections,
        @Nullable String attribute,
        @Nullable String sealedCredentials) {
    /** Reads {@code host:port}, with {@code https://} before it for a remote that uses TLS. */
    static URI address(String text, String setting) {
        try {
            URI address = new URI(text.contains("://") ? text : "http://" + text);
            if (Set.of("http", "https").contains(address.getScheme())
                    && address.getHost() != null
                    && address.getPort() > 0
                    && address.getPort() <= 0xFFFF
                    && address.toString()
                            .equals(address.getScheme() + "://" + address.getHost() + ":" + address.getPort())) {
                return address;
            }
        } catch (URISyntaxException _) {
            // Refused below.
        }
        // The text is left out, for someone may have put a password in it.
        throw Errors.illegalArgument("each of [%s] must be host:port, or https://host:port".formatted(setting));
    }

    static String shown(URI address) {
        return address.getScheme().equals("http") ? address.getAuthority() : address.toString();
    }
}
