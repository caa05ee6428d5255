package io.cleave.node.cluster.config;

import static java.util.Objects.requireNonNull;

import io.cleave.model.access.Exposure;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The node's TLS: the SSL bundle that {@code server.ssl.bundle} names secures its listeners and its calls to the cluster. */
@Component
public final class Tls {
    public static final Tls NONE = new Tls();

    private volatile @Nullable SslBundle bundle;
    private volatile @Nullable SSLContext context;

    private volatile @Nullable SSLSocketFactory sockets;

    private Tls() {}

    @Autowired
    Tls(Environment environment, SslBundles bundles, ServerProperties server, NodeProperties node) {
        String name = environment.getProperty(Exposure.BUNDLE, "");
        boolean trusted = environment.getProperty(Exposure.TRUSTED, Boolean.class, false);
        Exposure.check(
                server.address().getHostAddress(), server.address().isLoopbackAddress(), !name.isEmpty(), trusted);
        if (name.isEmpty()) {
            return;
        }
        for (URI address : node.controlPlanes()) {
            if (!trusted && !"https".equals(address.getScheme())) {
                throw new IllegalArgumentException("With TLS, cleave.control-planes takes https URLs, not " + address);
            }
        }
        use(bundles.getBundle(name));
        bundles.addBundleUpdateHandler(name, this::use);
    }

    private void use(SslBundle renewed) {
        bundle = renewed;
        SSLContext made = renewed.createSslContext();
        context = made;
        sockets = made.getSocketFactory();
    }

    /** Trusts what the bundle trusts or, without one, what the JVM does. */
    public SSLContext clientContext() {
        try {
            SSLContext current = context;
            return current != null ? current : SSLContext.getDefault();
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** Always with the same factory, since a connection is kept alive only for the one that made it. */
    public void secure(HttpURLConnection connection) {
        SSLSocketFactory current = sockets;
        if (current != null && connection instanceof HttpsURLConnection secured) {
            secured.setSSLSocketFactory(current);
        }
    }

    /** The peer is null at the end that accepted the connection. A dialled one must have a certificate for its host. */
    void secure(Channel channel, @Nullable InetSocketAddress peer) {
        SSLContext current = context;
        if (current == null) {
            return;
        }
        SSLEngine engine = peer == null
                ? current.createSSLEngine()
                : current.createSSLEngine(peer.getHostString(), peer.getPort());
        engine.setUseClientMode(peer != null);
        SSLParameters parameters = engine.getSSLParameters();
        SslOptions options = requireNonNull(bundle).getOptions();
        Optional.ofNullable(options.getCiphers()).ifPresent(parameters::setCipherSuites);
        Optional.ofNullable(options.getEnabledProtocols()).ifPresent(parameters::setProtocols);
        if (peer != null) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
        engine.setSSLParameters(parameters);
        channel.pipeline().addLast(new SslHandler(engine));
    }
}
