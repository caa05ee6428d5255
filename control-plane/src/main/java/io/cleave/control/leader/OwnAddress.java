package io.cleave.control.leader;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.web.util.UriComponentsBuilder;

/** Where a standby reaches this control plane: {@code cleave.url}, or else the address that it listens on. */
@Component
final class OwnAddress {
    private final Environment environment;

    OwnAddress(Environment environment) {
        this.environment = environment;
    }

    /** Known once the web server has started. */
    String url() {
        String given = environment.getProperty("cleave.url", "");
        if (!given.isEmpty()) {
            return given;
        }
        return UriComponentsBuilder.newInstance()
                .scheme(environment.getProperty("server.ssl.bundle", "").isEmpty() ? "http" : "https")
                .host(host())
                .port(environment.getProperty("local.server.port"))
                .toUriString();
    }

    private String host() {
        try {
            InetAddress bound = InetAddress.getByName(environment.getRequiredProperty("server.address"));
            String host = (bound.isAnyLocalAddress() ? InetAddress.getLocalHost() : bound).getHostAddress();
            return host.contains(":") ? "[" + host + "]" : host;
        } catch (UnknownHostException failure) {
            throw new UncheckedIOException("set cleave.url, since this host's name has no address", failure);
        }
    }
}
