package io.cleave.tests.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.Layouts;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Does for the chart's containers what a kubelet would, with processes. Each pod has a loopback address of its own, and only its
 * folders and the address that it listens on differ from what the chart says.
 */
final class Pods implements AutoCloseable {
    private static final List<String> NAMES =
            List.of("demo-control-plane-0", "demo-control-plane-1", "demo-node-0", "demo-node-1", "demo-node-2");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w+)\\)");

    private final Path dir;
    private final Map<String, String> secret;
    private final Map<String, Process> running = new HashMap<>();

    Pods(Path dir, Map<String, String> secret) throws IOException {
        this.dir = dir;
        this.secret = secret;
        Files.write(
                dir.resolve("hosts"),
                Stream.concat(
                                Stream.of("127.0.0.1 localhost"),
                                NAMES.stream()
                                        .map(pod ->
                                                "%s %s.%s-pods.default.svc".formatted(address(pod), pod, setOf(pod))))
                        .toList());
    }

    static boolean toolsAreInstalled() {
        return Stream.of("helm", "etcd", "kube-apiserver")
                .allMatch(tool -> Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, tool))));
    }

    private static String address(String pod) {
        return "127.0.0." + (101 + NAMES.indexOf(pod));
    }

    private static String setOf(String pod) {
        return pod.substring(0, pod.lastIndexOf('-'));
    }

    static Api api(Chart chart, String pod) {
        return new Api(URI.create("http://%s:%d"
                .formatted(
                        address(pod),
                        chart.container(setOf(pod))
                                .requiredAt("/ports/0/containerPort")
                                .asInt())));
    }

    private ProcessBuilder process(JsonNode container, String pod) {
        ProcessBuilder builder = new ProcessBuilder(container
                .required("command")
                .valueStream()
                .map(part -> part.asString()
                        .replace("/opt/cleave", Path.of("..").toAbsolutePath().toString()))
                .toList());
        Map<String, String> environment = builder.environment();
        for (JsonNode variable : container.required("env")) {
            JsonNode from = variable.path("valueFrom");
            environment.put(
                    variable.required("name").asString(),
                    from.has("secretKeyRef")
                            ? secret.get(from.at("/secretKeyRef/key").asString())
                            : from.has("fieldRef")
                                    ? from.at("/fieldRef/fieldPath").asString().equals("metadata.name")
                                            ? pod
                                            : "zone-of-" + pod
                                    : REFERENCE
                                            .matcher(variable.required("value").asString())
                                            .replaceAll(reference -> environment.get(reference.group(1))));
        }
        environment.replace("SERVER_ADDRESS", address(pod));
        environment.replace("CLEAVE_DIR", dir.resolve(pod).toString());
        environment.merge(
                "JDK_JAVA_OPTIONS",
                " -XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + dir.resolve("hosts"),
                String::concat);
        return builder;
    }

    /** Returns once each has passed its startup probe. */
    void start(Chart chart, String... pods) throws IOException {
        for (String pod : pods) {
            running.put(
                    pod,
                    process(chart.container(setOf(pod)), pod)
                            .redirectErrorStream(true)
                            .redirectOutput(dir.resolve(pod + ".log").toFile())
                            .start());
        }
        for (String pod : pods) {
            await().atMost(Layouts.PATIENCE)
                    .ignoreException(UncheckedIOException.class)
                    .failFast(() -> assertThat(running.get(pod).isAlive())
                            .as(Files.readString(dir.resolve(pod + ".log")))
                            .isTrue())
                    .until(() -> api(chart, pod)
                                    .get(chart.container(setOf(pod))
                                            .requiredAt("/startupProbe/httpGet/path")
                                            .asString())
                                    .status()
                            == 200);
        }
    }

    void stop(String pod) {
        Process process = running.remove(pod);
        process.destroy();
        process.onExit().join();
    }

    /** What it printed, after asserting success. */
    String runJob(Chart chart, String job) {
        return Commands.run(process(chart.container(job), job));
    }

    @Override
    public void close() {
        running.values().forEach(process -> process.destroyForcibly().onExit().join());
    }
}
