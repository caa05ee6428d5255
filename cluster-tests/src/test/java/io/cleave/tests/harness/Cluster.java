package io.cleave.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Real processes, each with its folder under one temporary folder. */
public abstract class Cluster implements AutoCloseable {
    public static final String PASSWORD = "test-password";
    public static final String CONTROL_PLANE = "control-plane-1";

    private static final Path LAUNCHER =
            Path.of("..", "cleave").toAbsolutePath().normalize();

    final Path dir;
    private String javaOptions = "";
    int nodes;
    /** Tests go on running while a JVM that was told to end cleans up. */
    private volatile boolean destroyed;

    private final int controlPlanes;
    private final Thread cleanUp = new Thread(this::destroy);

    Cluster(int nodes, int controlPlanes) {
        this.nodes = nodes;
        this.controlPlanes = controlPlanes;
        try {
            dir = Files.createTempDirectory("cleave-test-");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Runtime.getRuntime().addShutdownHook(cleanUp);
    }

    /** The data API of {@code node-number}, counted from 1. */
    public abstract Api node(int number);

    public abstract Api controlPlane(int number);

    /** Starts whichever processes are not running, and returns when all are ready. */
    public abstract void up();

    abstract Optional<ProcessHandle> handle(String process);

    /** Frees what the processes, now gone, have used. */
    void release() {}

    public Path dir() {
        return dir;
    }

    /** For the processes that start from now on. */
    public void setJavaOptions(String options) {
        javaOptions = options;
    }

    public int nodeCount() {
        return nodes;
    }

    public Api admin() {
        return controlPlane(1);
    }

    public Api api(String process) {
        int number = Integer.parseInt(process.substring(process.lastIndexOf('-') + 1));
        return nodeNames().contains(process) ? node(number) : controlPlane(number);
    }

    /** The data API of the first node that is none of these. */
    public Api nodeOtherThan(String... processes) {
        return api(nodeNames().stream()
                .filter(node -> !List.of(processes).contains(node))
                .findFirst()
                .orElseThrow());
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

    public List<String> nodeNames() {
        return IntStream.rangeClosed(1, nodes)
                .mapToObj(number -> "node-" + number)
                .toList();
    }

    public List<String> controlPlaneNames() {
        return IntStream.rangeClosed(1, controlPlanes)
                .mapToObj(number -> "control-plane-" + number)
                .toList();
    }

    public List<String> processes() {
        return Stream.concat(controlPlaneNames().stream(), nodeNames().stream()).toList();
    }

    /** Whether this control plane, which must be running, says that it holds the lease. */
    public boolean leads(String controlPlane) {
        return api(controlPlane).meter("cleave_leader") == 1;
    }

    public boolean isRunning(String process) {
        // A process that nobody has reaped yet still counts as alive, but it has no command any more.
        return handle(process).flatMap(found -> found.info().command()).isPresent();
    }

    /** Sends SIGKILL to all of them at once, and returns when they are gone. */
    public void kill(String... processes) {
        end(ProcessHandle::destroyForcibly, processes);
    }

    /** Sends SIGTERM, and returns when it is gone. */
    public void stop(String process) {
        end(ProcessHandle::destroy, process);
    }

    private void end(Consumer<ProcessHandle> signal, String... processes) {
        Stream.of(processes).flatMap(name -> handle(name).stream()).toList().forEach(signal);
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> Stream.of(processes).noneMatch(this::isRunning));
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
        Commands.run(
                "sh",
                "-c",
                "kill %s %d".formatted(signal, handle(process).orElseThrow().pid()));
    }

    /** The launcher with these arguments, run by the wrapper if there is one. */
    ProcessBuilder launcher(List<String> wrapper, List<String> arguments) {
        assertThat(destroyed).as("the cluster is closed").isFalse();
        ProcessBuilder builder = new ProcessBuilder(Stream.of(wrapper, List.of(LAUNCHER.toString()), arguments)
                .flatMap(List::stream)
                .toList());
        builder.environment().put("CLEAVE_PASSWORD", PASSWORD);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        if (!"".equals(System.getProperty("excludedGroups"))) {
            // Short-lived processes spend most of their CPU in the optimising compiler. A long run keeps it.
            builder.environment().putIfAbsent("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
        }
        if (!javaOptions.isEmpty()) {
            builder.environment().merge("JDK_JAVA_OPTIONS", " " + javaOptions, String::concat);
        }
        return builder;
    }

    /** Kills the processes and deletes the folder. Their logs are kept under {@code target/cluster-logs}. */
    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanUp);
        destroy();
    }

    private void destroy() {
        destroyed = true;
        killAll();
        release();
        try (Stream<Path> files = Files.walk(dir)) {
            Path kept =
                    Files.createDirectories(Path.of("target", "cluster-logs").resolve(dir.getFileName()));
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Path relative = dir.relativize(file);
                if (relative.getNameCount() <= 2 && relative.toString().endsWith("log") && Files.isRegularFile(file)) {
                    Files.copy(file, kept.resolve(relative.toString().replace('/', '-')));
                }
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
