package io.cleave.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** A cluster of real processes, started by the launcher in a temporary folder and on free ports. */
public final class LocalCluster implements AutoCloseable {
    public static final String PASSWORD = "test-password";
    public static final String CONTROL_PLANE = "control-plane-1";

    private static final Path LAUNCHER =
            Path.of("..", "cleave").toAbsolutePath().normalize();
    /** The launcher keeps its ports within 90 of the first, and the control plane takes the next. */
    private static final int PORTS = 91;

    private static LocalCluster shared;

    private final Path dir;
    private final int port = freePorts();
    private final List<String> options;
    private final Thread cleanUp = new Thread(this::destroy);
    private int nodes;

    private LocalCluster(int nodes, List<String> options) {
        this.nodes = nodes;
        this.options = options;
        try {
            dir = Files.createTempDirectory("cleave-test-");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Runtime.getRuntime().addShutdownHook(cleanUp);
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

    /** Three nodes for every test that does them no harm, each with collections of its own. Never close it. */
    public static synchronized LocalCluster shared() {
        if (shared == null) {
            shared = start(3);
        }
        return shared;
    }

    public Path dir() {
        return dir;
    }

    public int nodeCount() {
        return nodes;
    }

    /** The data API of {@code node-number}, counted from 1. */
    public Api node(int number) {
        return new Api(URI.create("http://127.0.0.1:" + (port + number - 1)));
    }

    /** The control plane, which serves the Rebalance API. */
    public Api admin() {
        return new Api(URI.create("http://127.0.0.1:" + (port + PORTS - 1)));
    }

    /** Calls the Rebalance API with a query such as {@code action=REQUESTSTATUS&requestid=1}. */
    public Answer rebalance(String query) {
        return admin().post("/admin/collections?" + query, null);
    }

    /** Returns once the new shards serve. */
    public JsonNode reshard(String collection, int shards) {
        return rebalance("action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=%s&num_shards=%d"
                        .formatted(collection, shards))
                .ok();
    }

    /** Starts whichever processes are not running, and returns when all are ready. */
    public void up() {
        List<String> arguments =
                new ArrayList<>(List.of("up", "--dir", dir.toString(), "--no-sample", "--heap", "512m"));
        arguments.addAll(List.of("--nodes", "" + nodes, "--port", "" + port, "--admin-port", "" + (port + PORTS - 1)));
        arguments.addAll(options);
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

    /** The names of the processes, such as {@code node-1} and {@link #CONTROL_PLANE}. */
    public List<String> processes() {
        return Stream.concat(
                        Stream.of(CONTROL_PLANE),
                        IntStream.rangeClosed(1, nodes).mapToObj(number -> "node-" + number))
                .toList();
    }

    /** Sends SIGKILL to all of them at once, and returns when they are gone. */
    public void kill(String... processes) {
        List<ProcessHandle> victims =
                Stream.of(processes).flatMap(name -> handle(name).stream()).toList();
        victims.forEach(ProcessHandle::destroyForcibly);
        // A process that nobody has reaped yet still counts as alive, but it has no command any more.
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> victims.stream()
                        .allMatch(victim -> victim.info().command().isEmpty()));
    }

    public void killAll() {
        kill(processes().toArray(String[]::new));
    }

    public void freeze(String process) {
        signal("-STOP", process);
    }

    public void thaw(String process) {
        signal("-CONT", process);
    }

    private void signal(String signal, String process) {
        run(List.of(
                "sh",
                "-c",
                "kill %s %d".formatted(signal, handle(process).orElseThrow().pid())));
    }

    /** Empty unless the id in the pid file is still that of this cluster's process. */
    private Optional<ProcessHandle> handle(String process) {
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
        run(Stream.concat(Stream.of(LAUNCHER.toString()), arguments.stream()).toList());
    }

    private void run(List<String> command) {
        try {
            Path output = Files.createTempFile("cleave-test-", ".out");
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.to(output.toFile()));
            builder.environment().put("CLEAVE_PASSWORD", PASSWORD);
            builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
            if (!"".equals(System.getProperty("excludedGroups"))) {
                // Short-lived processes spend most of their CPU in the optimising compiler. A long run keeps it.
                builder.environment().putIfAbsent("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
            }
            int status = builder.start().onExit().join().exitValue();
            String printed = Files.readString(output);
            Files.delete(output);
            assertThat(status)
                    .as("the status of %s, which printed:%n%s", command, printed)
                    .isZero();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Kills the processes and deletes the folder. Their logs are kept under {@code target/cluster-logs}. */
    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        destroy();
    }

    private void destroy() {
        killAll();
        try (Stream<Path> files = Files.walk(dir)) {
            Path kept =
                    Files.createDirectories(Path.of("target", "cluster-logs").resolve(dir.getFileName()));
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Path relative = dir.relativize(file);
                if (relative.getNameCount() == 2 && relative.toString().endsWith("log") && Files.isRegularFile(file)) {
                    Files.copy(file, kept.resolve(relative.getName(0) + "-" + relative.getName(1)));
                }
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The first of a run of free ports, below those that the system hands to clients. */
    private static int freePorts() {
        while (true) {
            int first = 10_000 + 100 * ThreadLocalRandom.current().nextInt(100);
            if (IntStream.range(first, first + PORTS).allMatch(LocalCluster::isFree)) {
                return first;
            }
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
