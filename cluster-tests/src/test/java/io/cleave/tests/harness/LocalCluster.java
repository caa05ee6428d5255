package io.cleave.tests.harness;

import io.cleave.cli.local.Certificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A cluster of real processes, started by the launcher in a temporary folder and on free ports. */
public final class LocalCluster extends Cluster {
    /** The launcher keeps its ports within 90 of the first, and the control planes take the next. */
    private static final int ADMIN_OFFSET = 90;

    private static final int PORTS = 95;

    private static LocalCluster shared;

    private final int port = Ports.free(PORTS);
    private final List<String> options;
    private HttpClient secure;

    private LocalCluster(int nodes, List<String> options) {
        super(
                nodes,
                options.contains("--control-planes")
                        ? Integer.parseInt(options.get(options.indexOf("--control-planes") + 1))
                        : 1);
        this.options = options;
    }

    /**
     * Starts a cluster of the caller's own.
     *
     * @param options more options of {@code cleave up}, such as {@code --database} and a JDBC URL
     */
    public static LocalCluster start(int nodes, String... options) {
        LocalCluster cluster = new LocalCluster(nodes, List.of(options));
        cluster.up();
        return cluster;
    }

    /** As {@link #start}, but nothing runs until {@link #up}. */
    public static LocalCluster stopped(int nodes, String... options) {
        return new LocalCluster(nodes, List.of(options));
    }

    /** Three nodes for every test that does them no harm, each with collections of its own. Never close it. */
    public static synchronized LocalCluster shared() {
        if (shared == null) {
            shared = start(3);
        }
        return shared;
    }

    @Override
    public Api node(int number) {
        return at(port + number - 1);
    }

    @Override
    public Api controlPlane(int number) {
        return at(port + ADMIN_OFFSET + number - 1);
    }

    private Api at(int ownPort) {
        return options.contains("--tls") ? new Api(url(ownPort), trusting()) : new Api(url(ownPort));
    }

    /** The certificate exists once the cluster has been up. */
    private synchronized HttpClient trusting() {
        if (secure == null) {
            try {
                secure = Api.builder()
                        .sslContext(Certificates.trusting(dir.resolve("tls.crt")))
                        .build();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return secure;
    }

    /** Known before the cluster is up. */
    public URI controlPlaneUrl(int number) {
        return url(port + ADMIN_OFFSET + number - 1);
    }

    private URI url(int ownPort) {
        return URI.create("%s://127.0.0.1:%d".formatted(options.contains("--tls") ? "https" : "http", ownPort));
    }

    @Override
    public void up() {
        upWith();
    }

    /** With options that override the usual ones, for the processes that this call starts. */
    public void upWith(String... overrides) {
        List<String> arguments =
                new ArrayList<>(List.of("up", "--dir", dir.toString(), "--no-sample", "--heap", "512m"));
        arguments.addAll(
                List.of("--nodes", "" + nodes, "--port", "" + port, "--admin-port", "" + (port + ADMIN_OFFSET)));
        arguments.addAll(options);
        arguments.addAll(List.of(overrides));
        launch(arguments);
    }

    public void growTo(int nodes) {
        this.nodes = nodes;
        up();
    }

    /** Stops every process in good order, and keeps the data. */
    public void down() {
        launch(List.of("down", "--dir", dir.toString()));
    }

    /** Empty unless the id in the pid file is still that of this cluster's process. */
    @Override
    Optional<ProcessHandle> handle(String process) {
        Path file = dir.resolve(process).resolve("pid");
        try {
            if (Files.notExists(file)) {
                return Optional.empty();
            }
            Instant written = Files.getLastModifiedTime(file).toInstant().plusSeconds(2);
            return ProcessHandle.of(Long.parseLong(Files.readString(file).strip()))
                    .filter(found ->
                            found.info().startInstant().filter(written::isAfter).isPresent());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void launch(List<String> arguments) {
        Commands.run(launcher(List.of(), arguments));
    }
}
