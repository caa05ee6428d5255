package io.cleave.tests.harness;

import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cluster as on separate hosts: each process has its own network namespace and address, each node its own disk, and
 * the control planes share a PostgreSQL. It needs root on Linux.
 */
public final class IsolatedCluster extends Cluster {
    private static IsolatedCluster shared;

    private final String database = Postgres.newDatabase();
    private final Network network = new Network(processes());
    private final Map<String, LoopDisk> disks = new HashMap<>();
    private final Map<String, Process> running = new ConcurrentHashMap<>();
    private final Map<String, String> nodeEnvironment = new HashMap<>();
    private final PortRelay relay;
    private final String relayedDatabase;

    /** Nothing runs until {@link #up}. */
    public IsolatedCluster(int nodes, int controlPlanes, int diskMegabytes) {
        super(nodes, controlPlanes);
        nodeNames().forEach(node -> disks.put(node, new LoopDisk(dir.resolve(node), diskMegabytes)));
        URI server = URI.create(database.substring("jdbc:".length()));
        try {
            relay = new PortRelay(network.address(Network.DATABASE), server.getHost(), server.getPort());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        relayedDatabase =
                database.replace(server.getAuthority(), network.address(Network.DATABASE) + ":" + relay.port());
    }

    /** Three nodes with small disks, and two control planes. Leave it whole, and never close it. */
    public static synchronized IsolatedCluster shared() {
        if (shared == null) {
            shared = new IsolatedCluster(3, 2, 128);
        }
        shared.up();
        return shared;
    }

    /** Root in a container that may not make namespaces or mounts has no loop devices either. */
    public static boolean isPossible() {
        return Files.isWritable(Path.of("/dev/loop-control"));
    }

    public String database() {
        return database;
    }

    public Network network() {
        return network;
    }

    public LoopDisk disk(String node) {
        return disks.get(node);
    }

    /** For the nodes that start from now on. */
    public Map<String, String> nodeEnvironment() {
        return nodeEnvironment;
    }

    /** Kills the nodes, which lose whatever they had not fsynced. */
    public void losePower(String... nodes) {
        Stream.of(nodes).filter(this::isRunning).forEach(this::freeze);
        Stream.of(nodes).map(disks::get).forEach(LoopDisk::fail);
        kill(nodes);
        Stream.of(nodes).map(disks::get).forEach(LoopDisk::recover);
    }

    @Override
    public Api node(int number) {
        return new Api(url("node-" + number));
    }

    @Override
    public Api controlPlane(int number) {
        return new Api(url("control-plane-" + number));
    }

    private URI url(String process) {
        return URI.create("http://%s:%d".formatted(network.address(process), disks.containsKey(process) ? 9200 : 8983));
    }

    @Override
    public void up() {
        processes().stream().filter(process -> !isRunning(process)).forEach(this::start);
        processes().forEach(this::awaitReady);
        await().atMost(Layouts.PATIENCE)
                .until(() -> node(1).get("/_cluster/health")
                                .ok()
                                .required("number_of_nodes")
                                .asInt()
                        == nodes);
    }

    public void awaitReady(String process) {
        await(process + " to be ready")
                .atMost(Layouts.PATIENCE)
                .failFast(process + " has ended; see its log", () -> !isRunning(process))
                .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                .until(() -> api(process).get("/actuator/health/readiness").status() == 200);
    }

    /** Returns at once. */
    public void start(String process) {
        boolean isNode = disks.containsKey(process);
        List<String> arguments = new ArrayList<>(List.of(
                isNode ? "node" : "control-plane",
                "--cleave.dir=" + dir.resolve(process),
                "--cleave.network.trusted=true",
                "--server.address=" + network.address(process)));
        if (isNode) {
            arguments.add("--cleave.node.name=" + process);
            arguments.add("--cleave.backup.roots=" + dir.resolve("backups"));
            arguments.add(controlPlaneNames().stream()
                    .map(name -> url(name).toString())
                    .collect(Collectors.joining(",", "--cleave.control-planes=", "")));
        }
        ProcessBuilder builder = launcher(network.enter(process), arguments)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        dir.resolve(process + ".log").toFile()));
        builder.environment().put("CLEAVE_CLUSTER_SECRET", "test-secret");
        builder.environment().merge("JDK_JAVA_OPTIONS", " -Xmx512m", String::concat);
        builder.environment().putAll(isNode ? nodeEnvironment : Map.of("SPRING_DATASOURCE_URL", relayedDatabase));
        try {
            running.put(process, builder.start());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    Optional<ProcessHandle> handle(String process) {
        return Optional.ofNullable(running.get(process)).map(Process::toHandle);
    }

    @Override
    public boolean isRunning(String process) {
        return running.containsKey(process) && running.get(process).isAlive();
    }

    @Override
    void release() {
        disks.values().forEach(LoopDisk::unmount);
        network.remove();
        try {
            relay.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
