package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a local cluster, which its folder remembers.
 *
 * @param database a JDBC URL, which may hold a password; empty for the embedded file
 * @param tls null, like false, for plain HTTP
 */
record Layout(
        int nodes,
        int controlPlanes,
        int port,
        int adminPort,
        String heap,
        String database,
        Settings settings,
        @Nullable Boolean tls) {
    static final Layout DEFAULT = new Layout(3, 1, 9200, 8983, "1g", "", Settings.NONE, false);

    /** HTTP ports take the first 40 from {@code port}, and transport ports the next 40. */
    private static final int MAX_NODES = 40;

    private static final int MAX_CONTROL_PLANES = 5;
    private static final int MAX_PORT = 65_535;

    Layout {
        require(nodes >= 1 && nodes <= MAX_NODES, "--nodes must be from 1 to %d, not %d".formatted(MAX_NODES, nodes));
        int highest = MAX_PORT + 1 - MAX_NODES - nodes;
        require(port >= 1 && port <= highest, "--port must be from 1 to %d, not %d".formatted(highest, port));
        require(
                controlPlanes >= 1 && controlPlanes <= MAX_CONTROL_PLANES,
                "--control-planes must be from 1 to %d, not %d".formatted(MAX_CONTROL_PLANES, controlPlanes));
        require(
                controlPlanes == 1 || !database.isEmpty(),
                "--control-planes above 1 needs --database, which they share");
        int highestAdmin = MAX_PORT + 1 - controlPlanes;
        require(
                adminPort >= 1 && adminPort <= highestAdmin,
                "--admin-port must be from 1 to %d, not %d".formatted(highestAdmin, adminPort));
        for (int taken = adminPort; taken < adminPort + controlPlanes; taken++) {
            int offset = taken - port;
            require(
                    offset < 0 || offset >= 2 * MAX_NODES || offset % MAX_NODES >= nodes,
                    "--admin-port %d gives a control plane the port %d of a data node".formatted(adminPort, taken));
        }
        require(heap.matches("[1-9]\\d{0,6}[mMgG]"), "--heap must be a size such as 512m or 2g, not " + heap);
        require(
                database.isEmpty() || database.startsWith("jdbc:postgresql:"),
                "--database must start with jdbc:postgresql:");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new CommandException(otherwise);
        }
    }

    boolean usesTls() {
        return Boolean.TRUE.equals(tls);
    }

    String url(int ownPort) {
        return "%s://%s:%d".formatted(usesTls() ? "https" : "http", Program.HOST, ownPort);
    }

    List<Integer> adminPorts() {
        return IntStream.range(adminPort, adminPort + controlPlanes).boxed().toList();
    }

    /**
     * A page's first use can cost more than the work done in it, above all in a virtual machine. So a heap that was enlarged
     * for real work is touched at the start, while a trial starts sooner and takes only the memory that it uses.
     */
    boolean touchesHeap() {
        return megabytes(heap) > megabytes(DEFAULT.heap);
    }

    private static long megabytes(String size) {
        long number = Long.parseLong(size.substring(0, size.length() - 1));
        return size.endsWith("g") || size.endsWith("G") ? number << 10 : number;
    }

    int httpPort(int node) {
        return port + node - 1;
    }

    int transportPort(int node) {
        return httpPort(node) + MAX_NODES;
    }

    static String zone(int node) {
        return List.of("a", "b", "c").get((node - 1) % 3);
    }

    /** Whether processes that were started with the other layout can be part of this one. */
    boolean hasAddressesOf(Layout other) {
        return usesTls() == other.usesTls()
                && port == other.port
                && adminPorts().equals(other.adminPorts())
                && database.equals(other.database);
    }

    @Override
    public String toString() {
        return "--port %d --admin-port %d --control-planes %d%s on %s"
                .formatted(
                        port,
                        adminPort,
                        controlPlanes,
                        usesTls() ? " --tls" : "",
                        database.isEmpty() ? "the embedded database" : "PostgreSQL");
    }
}
