package io.cleave.cli.client;

import io.cleave.cli.local.FolderOption;
import io.cleave.cli.local.LocalAccess;
import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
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
                        .map(url -> Connections.checked(url, "--url", "--user and CLEAVE_PASSWORD"))
                        .map(url -> new Client.Server(url, authorization(url, local)))
                        .toList();
        Path trusted = authority != null
                ? authority
                : local.filter(access -> servers.stream()
                                .allMatch(server ->
                                        access.passwordFor(server.url()).isPresent()))
                        .flatMap(LocalAccess::certificate)
                        .orElse(null);
        return new Client(Connections.http(trusted), servers, hasStandbys);
    }

    private @Nullable String authorization(URI url, Optional<LocalAccess> local) {
        // The console gives this, to act for its user.
        Optional<String> delegated = Connections.variable("CLEAVE_AUTHORIZATION");
        return delegated.isPresent()
                ? delegated.get()
                : Connections.authorization(
                        "CLEAVE_API_KEY",
                        user,
                        () -> Connections.variable("CLEAVE_PASSWORD")
                                .or(() -> local.filter(_ -> user.equals("admin"))
                                        .flatMap(access -> access.passwordFor(url))));
    }

    /** Whether the cluster is the one in a folder, whose nodes and control planes are both known. */
    public boolean isLocal() throws IOException {
        return urls.isEmpty() && LocalAccess.of(dir).isPresent();
    }
}
