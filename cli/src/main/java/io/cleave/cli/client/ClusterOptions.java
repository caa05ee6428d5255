package io.cleave.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.cli.local.FolderOption;
import io.cleave.cli.local.LocalAccess;
import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which cluster a command works on, and as whom. Secrets come from the environment, never from an argument. */
public final class ClusterOptions {
    @Option(
            names = "--url",
            paramLabel = "URL",
            split = ",",
            description = "The servers to call. Default: those of the cluster in --dir")
    List<URI> urls = new ArrayList<>();

    @Mixin
    FolderOption dir = new FolderOption();

    @Option(names = "--user", paramLabel = "NAME", description = "Whose password CLEAVE_PASSWORD holds. Default: admin")
    String user = "admin";

    @Option(
            names = "--ca-cert",
            paramLabel = "PEM",
            description = "The certificates to trust, in place of the system's.")
    @Nullable
    Path authority;

    public Client nodes() throws IOException {
        return connect(LocalAccess::nodes, "http://127.0.0.1:9200", false);
    }

    public Client controlPlanes() throws IOException {
        return connect(LocalAccess::controlPlanes, "http://127.0.0.1:8983", true);
    }

    private Client connect(Function<LocalAccess, List<URI>> own, String usual, boolean hasStandbys) throws IOException {
        Optional<LocalAccess> local = LocalAccess.of(dir);
        if (urls.isEmpty() && local.isEmpty() && !dir.isDefault()) {
            throw new CommandException("there is no cluster in " + dir);
        }
        List<Client.Server> servers = (urls.isEmpty() ? local.map(own).orElse(List.of(URI.create(usual))) : urls)
                .stream()
                        .map(ClusterOptions::checked)
                        .map(url -> new Client.Server(url, authorization(url, local)))
                        .toList();
        HttpClient.Builder http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
        if (authority != null) {
            http.sslContext(trusting(authority));
        }
        return new Client(http.build(), servers, hasStandbys);
    }

    private static URI checked(URI url) {
        if (url.getRawUserInfo() != null) {
            throw new CommandException("--url must hold no credentials: use --user and CLEAVE_PASSWORD");
        }
        if (url.getHost() == null || !("http".equals(url.getScheme()) || "https".equals(url.getScheme()))) {
            throw new CommandException("--url must be like http://HOST:PORT or https://HOST:PORT");
        }
        return URI.create(url.toString().replaceFirst("/+$", ""));
    }

    private @Nullable String authorization(URI url, Optional<LocalAccess> local) {
        return variable("CLEAVE_API_KEY")
                .map(key -> "ApiKey " + key.strip())
                .or(() -> variable("CLEAVE_PASSWORD")
                        .or(() -> local.filter(_ -> user.equals("admin")).flatMap(access -> access.passwordFor(url)))
                        .map(password ->
                                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8))))
                .orElse(null);
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
    }

    private static SSLContext trusting(Path file) throws IOException {
        try (InputStream pem = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException failure) {
            throw new CommandException("%s holds no PEM certificate: %s".formatted(file, failure.getMessage()));
        }
    }

    /** Whether the cluster is the one in a folder, whose nodes and control planes are both known. */
    public boolean isLocal() throws IOException {
        return urls.isEmpty() && LocalAccess.of(dir).isPresent();
    }
}
