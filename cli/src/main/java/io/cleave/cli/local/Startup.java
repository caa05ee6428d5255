package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** Starts whichever processes are not running, all at once, and waits until they form a cluster. */
final class Startup {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration LIMIT = Duration.ofMinutes(5);
    /** A control plane that runs this long without leading has no database, or a rival. */
    private static final Duration LEAD_LIMIT = Duration.ofSeconds(30);
    /** A killed process holds its ports until the system has freed its memory. */
    private static final Duration PORT_LIMIT = Duration.ofSeconds(2);

    private final List<Program> programs;
    private final List<Program> controlPlanes;
    private final Api api;
    private final Map<Program, Process> started = new HashMap<>();

    Startup(List<Program> programs, Api api) {
        this.programs = programs;
        this.controlPlanes = programs.stream().filter(Program::isControlPlane).toList();
        this.api = api;
    }

    void run() throws IOException, InterruptedException {
        long deadline = after(LIMIT);
        for (Program controlPlane : controlPlanes) {
            await(controlPlane, deadline, () -> answers(controlPlane, "liveness"));
        }
        await(controlPlanes.getFirst(), after(LEAD_LIMIT), () -> leader().isPresent());
        List<Program> nodes = programs.subList(controlPlanes.size(), programs.size());
        for (Program node : nodes) {
            await(node, deadline, () -> answers(node, "readiness") && hasJoined(node));
        }
    }

    /** The processes that this run has started. */
    List<ProcessFolder> started() {
        return programs.stream()
                .filter(started::containsKey)
                .map(Program::folder)
                .toList();
    }

    private interface Condition {
        boolean holds() throws InterruptedException;
    }

    private void await(Program program, long deadline, Condition condition) throws IOException, InterruptedException {
        // Each time round, for a process that was killed a moment ago can still look alive at first.
        for (startMissing(); !condition.holds(); startMissing()) {
            if (System.nanoTime() > deadline) {
                throw new CommandException("%s is not ready: %s"
                        .formatted(program, program.folder().lastWords()));
            }
            Thread.sleep(POLL);
        }
    }

    private void startMissing() throws IOException, InterruptedException {
        List<Program> missing = new ArrayList<>();
        for (Program program : programs) {
            Process process = started.get(program);
            if (process != null && !process.isAlive()) {
                throw new CommandException("%s stopped as it started: %s"
                        .formatted(program, program.folder().lastWords()));
            }
            if (process == null && program.folder().running().isEmpty()) {
                requireFreePorts(program);
                missing.add(program);
            }
        }
        for (Program program : missing) {
            started.put(program, program.start());
        }
    }

    private static void requireFreePorts(Program program) throws IOException, InterruptedException {
        long deadline = after(PORT_LIMIT);
        for (int port : program.ports()) {
            while (!isFree(port)) {
                if (System.nanoTime() > deadline) {
                    throw new CommandException("port %d, which %s needs, is in use; choose another with %s"
                            .formatted(port, program, program.isControlPlane() ? "--admin-port" : "--port"));
                }
                Thread.sleep(POLL);
            }
        }
    }

    private static boolean isFree(int port) throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.ofLiteral(Program.HOST), port));
            return true;
        } catch (BindException taken) {
            return false;
        }
    }

    private boolean answers(Program program, String probe) throws InterruptedException {
        return api.probe(program.ports().getFirst(), "/actuator/health/" + probe)
                .isPresent();
    }

    private Optional<Program> leader() throws InterruptedException {
        for (Program controlPlane : controlPlanes) {
            if (answers(controlPlane, "readiness")) {
                return Optional.of(controlPlane);
            }
        }
        return Optional.empty();
    }

    /** A node is also ready with only its stored topology, so the control plane must say that it has heard it. */
    private boolean hasJoined(Program node) throws InterruptedException {
        Optional<Program> leader = leader();
        return leader.isPresent()
                && api.probe(leader.get().ports().getFirst(), "/admin/collections?action=CLUSTERSTATUS")
                        .map(JsonMapper.shared()::readTree)
                        .filter(status -> status.path("cluster")
                                .path("nodes")
                                .path(node.folder().name())
                                .path("joined")
                                .asBoolean(false))
                        .isPresent();
    }

    private static long after(Duration limit) {
        return System.nanoTime() + limit.toNanos();
    }
}
