package io.cleave.cli.client;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The cluster that an import reads. Its secrets have variables of their own, so Cleave's are never sent there. */
public final class SourceOptions {
    @Option(
            names = "--from",
            required = true,
            paramLabel = "URL",
            description = "The Elasticsearch or OpenSearch to copy.")
    @Nullable
    URI url;

    @Option(
            names = "--from-user",
            paramLabel = "NAME",
            description = "Whose password CLEAVE_FROM_PASSWORD holds. Default: elastic")
    String user = "elastic";

    @Option(names = "--from-ca-cert", paramLabel = "PEM", description = "The certificates to trust for it.")
    @Nullable
    Path authority;

    /** Returns once it has answered. */
    public Client connect() throws IOException {
        Client.Server server = new Client.Server(
                Connections.checked(requireNonNull(url), "--from", "--from-user and CLEAVE_FROM_PASSWORD"),
                Connections.authorization(
                        "CLEAVE_FROM_API_KEY", user, () -> Connections.variable("CLEAVE_FROM_PASSWORD")));
        Client client = new Client(Connections.http(authority), List.of(server), false);
        try {
            if (client.get("/").status() != 401) {
                return client;
            }
        } catch (CommandException _) {
            client.close();
            throw new CommandException(
                    "nothing answers at %s; check --from, and --from-ca-cert if it has TLS".formatted(server.url()));
        }
        client.close();
        throw new CommandException(server.url()
                + " refused the credentials: set CLEAVE_FROM_PASSWORD and --from-user, or CLEAVE_FROM_API_KEY");
    }
}
