package io.cleave.control.config;

import io.cleave.model.access.Exposure;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** How this process calls others of its cluster: by the SSL bundle that secures its own port, if there is one. */
@Component
public final class Tls {
    private final boolean enabled;
    private final Supplier<Optional<KeyStore>> trusted;
    private volatile Supplier<HttpClient> client;

    Tls(Environment environment, SslBundles bundles) throws UnknownHostException {
        String name = environment.getProperty(Exposure.BUNDLE, "");
        enabled = !name.isEmpty() && environment.getProperty("server.ssl.enabled", Boolean.class, true);
        // An empty address makes the server listen on every interface.
        String address = environment.getProperty("server.address", "");
        Exposure.check(
                address.isBlank() ? "every address" : address,
                !address.isBlank() && InetAddress.getByName(address).isLoopbackAddress(),
                enabled,
                environment.getProperty(Exposure.TRUSTED, Boolean.class, false));
        client = clientOf(enabled ? bundles.getBundle(name).createSslContext() : null);
        trusted = () -> enabled
                ? Optional.ofNullable(bundles.getBundle(name).getStores().getTrustStore())
                : Optional.empty();
        if (enabled) {
            bundles.addBundleUpdateHandler(name, renewed -> client = clientOf(renewed.createSslContext()));
        }
    }

    public String scheme() {
        return enabled ? "https" : "http";
    }

    /** The certificates that its calls trust, for another program; empty if those are the JVM's own. */
    public Optional<String> trustedAsPem() {
        return trusted.get().map(store -> {
            try {
                StringBuilder pem = new StringBuilder();
                for (String alias : Collections.list(store.aliases())) {
                    pem.append("-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
                            .formatted(Base64.getMimeEncoder()
                                    .encodeToString(store.getCertificate(alias).getEncoded())));
                }
                return pem.toString();
            } catch (GeneralSecurityException failure) {
                throw new IllegalStateException(failure);
            }
        });
    }

    public HttpClient client() {
        return client.get();
    }

    /** Made when it is first needed, which spares each start its cost. */
    private static Supplier<HttpClient> clientOf(@Nullable SSLContext context) {
        return SingletonSupplier.of(() -> {
            HttpClient.Builder builder = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .proxy(HttpClient.Builder.NO_PROXY)
                    .connectTimeout(Duration.ofSeconds(1));
            return (context == null ? builder : builder.sslContext(context)).build();
        });
    }
}
