package io.cleave.cli.local;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * How to start one process of a local cluster.
 *
 * @param module the Maven module, which also names the file of JVM options
 * @param ports all that it listens on, HTTP first
 */
record Program(
        ProcessFolder folder,
        String module,
        List<Integer> ports,
        List<String> options,
        Map<String, String> environment) {
    static final String HOST = "127.0.0.1";

    private static final String DATABASE_VARIABLE = "SPRING_DATASOURCE_URL";

    /** The control planes, and then the nodes. */
    static List<Program> all(Path cluster, Layout layout, Secrets secrets) {
        List<Program> programs = new ArrayList<>();
        List<String> tls = layout.usesTls() ? Certificates.options(cluster) : List.of();
        for (int port : layout.adminPorts()) {
            ProcessFolder folder = new ProcessFolder(cluster.resolve("control-plane-" + (programs.size() + 1)));
            Map<String, String> environment =
                    environment(secrets, layout.settings().of(Settings.CONTROL_PLANES, folder.name()));
            environment.put(DATABASE_VARIABLE, layout.database());
            programs.add(new Program(folder, "control-plane", List.of(port), tls, environment));
        }
        String controlPlanes = layout.adminPorts().stream().map(layout::url).collect(Collectors.joining(","));
        for (int node = 1; node <= layout.nodes(); node++) {
            ProcessFolder folder = new ProcessFolder(cluster.resolve("node-" + node));
            List<String> options = List.of(
                    "-Xms" + layout.heap(),
                    "-Xmx" + layout.heap(),
                    layout.touchesHeap() ? "-XX:+AlwaysPreTouch" : "-XX:-AlwaysPreTouch",
                    "-Dcleave.node.name=" + folder.name(),
                    "-Dcleave.node.zone=" + Layout.zone(node),
                    "-Dcleave.node.transport-port=" + layout.transportPort(node),
                    "-Dcleave.backup.roots=" + cluster.resolve("backups"),
                    "-Dcleave.control-planes=" + controlPlanes);
            programs.add(new Program(
                    folder,
                    "data-node",
                    List.of(layout.httpPort(node), layout.transportPort(node)),
                    Stream.concat(options.stream(), tls.stream()).toList(),
                    environment(secrets, layout.settings().of(Settings.NODES, folder.name()))));
        }
        return programs;
    }

    /** Properties travel here, since they may be secret. Spring ranks them above the launcher's own. */
    private static Map<String, String> environment(Secrets secrets, Map<String, String> properties) {
        Map<String, String> environment = new HashMap<>(secrets.environment());
        if (!properties.isEmpty()) {
            environment.put("SPRING_APPLICATION_JSON", JsonMapper.shared().writeValueAsString(properties));
        }
        return environment;
    }

    boolean isControlPlane() {
        return module.equals("control-plane");
    }

    /** Starts it detached: it shares no pipe with this process, and no signal meant for this one's terminal. */
    Process start() throws IOException {
        Files.createDirectories(folder.path());
        ProcessBuilder builder = new ProcessBuilder(command())
                .directory(folder.path().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(folder.output().toFile())
                .redirectErrorStream(true);
        builder.environment().remove(DATABASE_VARIABLE);
        builder.environment().putAll(environment);
        Process process = builder.start();
        Files.writeString(folder.pidFile(), process.pid() + "\n");
        return process;
    }

    /** The jars of an unpacked archive, or else those that the checkout has built. */
    private String classPath(Path home) {
        Path installed = home.resolve("lib").resolve(module);
        Path target = home.resolve(module).resolve("target");
        return Files.isDirectory(installed)
                ? installed.resolve("*").toString()
                : target.resolve(module + ".jar") + File.pathSeparator + target.resolve("lib/*");
    }

    private List<String> command() {
        Path home = Path.of(System.getProperty("cleave.home"));
        List<String> command = new ArrayList<>(List.of(
                Files.isExecutable(Path.of("/usr/bin/setsid")) ? "/usr/bin/setsid" : "nohup",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                folder.mark(),
                "-Dcleave.home=" + home,
                "-Dserver.address=" + HOST,
                "-Dserver.port=" + ports.getFirst(),
                "-Dlogging.file.name=" + folder.log(),
                "-Dlogging.threshold.console=off",
                "-Dlogging.logback.rollingpolicy.max-file-size=2MB",
                "-Dlogging.logback.rollingpolicy.total-size-cap=2MB"));
        Path linuxOptions = home.resolve("cli/jvm/" + module + ".linux.options");
        if (System.getProperty("os.name").equals("Linux") && Files.exists(linuxOptions)) {
            command.add("@" + linuxOptions);
        }
        command.addAll(options);
        Path shared = home.resolve(module + "/target/classes.jsa");
        if (Files.exists(shared)) {
            command.add("-XX:SharedArchiveFile=" + shared);
        }
        command.addAll(List.of("-cp", classPath(home), "@" + home.resolve("cli/jvm/" + module + ".options")));
        return command;
    }

    @Override
    public String toString() {
        return folder.name();
    }
}
