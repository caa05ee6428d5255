package io.cleave.cli.local;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How to reach the cluster that {@code up} made in a folder. */
public final class LocalAccess {
    private final Path folder;
    private final Layout layout;
    private final String password;

    private LocalAccess(Path folder, Layout layout, String password) {
        this.folder = folder;
        this.layout = layout;
        this.password = password;
    }

    public static Optional<LocalAccess> of(FolderOption dir) throws IOException {
        if (!ClusterFolder.holdsCluster(dir.path)) {
            return Optional.empty();
        }
        try (ClusterFolder folder = ClusterFolder.open(dir.path)) {
            return Optional.of(new LocalAccess(
                    folder.path(),
                    folder.recall().orElseThrow().layout(),
                    folder.read(Secrets.PASSWORD_FILE).orElse("")));
        }
    }

    public List<URI> nodes() {
        return urls(IntStream.rangeClosed(1, layout.nodes()).mapToObj(layout::httpPort));
    }

    public List<URI> controlPlanes() {
        return urls(layout.adminPorts().stream());
    }

    /** The certificate to trust, if the cluster has TLS. */
    public Optional<Path> certificate() {
        return Optional.of(folder.resolve(Certificates.CERTIFICATE_FILE)).filter(_ -> layout.usesTls());
    }

    private List<URI> urls(Stream<Integer> ports) {
        return ports.map(layout::url).map(URI::create).toList();
    }

    /** The admin's password, which no other server than this cluster's own is shown. */
    public Optional<String> passwordFor(URI url) {
        boolean own = Set.of(Program.HOST, "localhost").contains(url.getHost())
                && Stream.concat(nodes().stream(), controlPlanes().stream())
                        .anyMatch(known -> known.getPort() == url.getPort());
        return own ? Optional.of(password) : Optional.empty();
    }
}
