package io.cleave.tests.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.testing.Postgres;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs the services of {@code docker-compose.yml} without an engine: from the archive that the image unpacks, with the
 * file's own commands, settings and health check. Only what a container would keep apart differs: ports, folders, and
 * the database's address and password.
 */
class ComposeTest {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+):([-?])([^}]*)}");

    private final JsonNode services;
    private final List<Process> processes = new ArrayList<>();
    private final Map<String, Integer> ports = new HashMap<>();
    private final String password = UUID.randomUUID().toString();
    private final URI database = URI.create(Postgres.newDatabase().substring("jdbc:".length()));

    @TempDir
    Path dir;

    ComposeTest() throws IOException {
        services = JsonMapper.shared()
                .valueToTree(new Yaml().load(Files.readString(Path.of("../docker-compose.yml"))))
                .path("services");
    }

    @AfterEach
    void stop() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void everyServiceIsCheckedKeptAndPublishedOnLoopbackAlone() {
        assertThat(services).hasSize(5).allSatisfy(service -> {
            assertThat(service.path("healthcheck").path("test")).isNotEmpty();
            assertThat(service.path("volumes")).isNotEmpty();
            assertThat(service.path("ports")).allMatch(port -> port.asString().startsWith("127.0.0.1:"));
            service.path("environment").forEachEntry((name, value) -> {
                if (name.matches(".*(PASSWORD|SECRET)")) {
                    assertThat(value.asString()).as("%s has no default", name).matches("\\$\\{\\w+:\\?.*");
                }
            });
        });
    }

    /** Compose stops a service only after those that depend on it. */
    @Test
    void theControlPlaneAndItsDatabaseOutlastTheNodesHandOver() {
        assertThat(List.of("node-1", "node-2", "node-3"))
                .allMatch(node -> services.path(node).path("depends_on").has("control-plane"));
        assertThat(services.at("/control-plane/depends_on").has("postgres")).isTrue();
    }

    @Test
    @Tag("long")
    void theServicesFormAClusterThatReshards() throws IOException {
        String archive =
                Shell.run(Map.of(), "../cleave", "package", dir.toString()).ok().strip();
        Path home = Files.createDirectory(dir.resolve("installed"));
        Shell.run(Map.of(), "tar", "-C", home.toString(), "--strip-components=1", "-xzf", archive)
                .ok();
        List<String> names = services.propertyNames().stream()
                .filter(name -> services.path(name).has("build"))
                .toList();
        Files.writeString(dir.resolve("hosts"), "127.0.0.1 localhost " + String.join(" ", services.propertyNames()));
        for (String name : names) {
            ports.put(name, freePort());
        }
        // In the order of depends_on, which has the control plane first.
        for (List<String> stage : List.of(names.subList(0, 1), names.subList(1, names.size()))) {
            for (String name : stage) {
                start(name, home);
            }
            stage.forEach(name -> awaitHealthy(name, home));
        }
        Path rows = Files.writeString(dir.resolve("rows.csv"), "word\n" + "compose\n".repeat(500));
        Map<String, String> admin = Map.of("CLEAVE_PASSWORD", password);
        String cleave = home.resolve("cleave").toString();
        String controlPlane = "http://127.0.0.1:" + ports.get("control-plane");

        Shell.run(
                        admin,
                        cleave,
                        "load",
                        "-c",
                        "rows",
                        "--url",
                        "http://127.0.0.1:" + ports.get("node-2"),
                        rows.toString())
                .ok();
        Shell.run(admin, cleave, "reshard", "-c", "rows", "--shards", "3", "--url", controlPlane)
                .ok();

        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(Shell.run(admin, cleave, "status", "--url", controlPlane)
                                .ok())
                        .containsPattern("node-1 +live +a +node-1:")
                        .containsPattern("node-2 +live +b ")
                        .containsPattern("node-3 +live +c ")
                        .containsPattern("rows +green +3 +1 +500 "));
        try (var files = Files.list(dir.resolve("control-plane"))) {
            assertThat(files)
                    .as("the state is in PostgreSQL")
                    .noneMatch(file -> file.toString().endsWith(".db"));
        }
    }

    private void start(String name, Path home) throws IOException {
        Map<String, String> environment = new HashMap<>();
        services.path(name)
                .path("environment")
                .forEachEntry((key, value) -> environment.put(key, resolved(value.asString())));
        environment.put("SERVER_PORT", ports.get(name).toString());
        environment.put("CLEAVE_NODE_TRANSPORTPORT", Integer.toString(freePort()));
        environment.replace("CLEAVE_BACKUP_ROOTS", dir.resolve("backups").toString());
        environment.put("CLEAVE_DIR", dir.resolve(name).toString());
        environment.merge(
                "JDK_JAVA_OPTIONS",
                " -XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + dir.resolve("hosts"),
                String::concat);
        processes.add(Shell.builder(
                        environment,
                        List.of(
                                home.resolve("cleave").toString(),
                                services.path(name).at("/command/0").asString()))
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve(name + ".log").toFile())
                .start());
    }

    private String resolved(String setting) {
        Map<String, String> variables = Map.of(
                "CLEAVE_PASSWORD",
                password,
                "CLEAVE_CLUSTER_SECRET",
                password + "-cluster",
                "CLEAVE_DATABASE_PASSWORD",
                database.getQuery().replaceFirst(".*password=", ""),
                "CLEAVE_HEAP",
                "512m");
        return VARIABLE.matcher(setting)
                .replaceAll(variable -> variables.get(variable.group(1)))
                .replace(
                        "control-plane:"
                                + services.at("/control-plane/environment/SERVER_PORT")
                                        .asString(),
                        "control-plane:" + ports.get("control-plane"))
                .replace("postgres:5432/cleave", "postgres:" + database.getPort() + database.getPath());
    }

    private void awaitHealthy(String name, Path home) {
        String check = services.path(name).at("/healthcheck/test/1").asString().replace("/opt/cleave", home.toString());
        Awaitility.await()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(250))
                .failFast(
                        "a process has stopped",
                        () -> assertThat(processes)
                                .as(Files.readString(dir.resolve(name + ".log")))
                                .allMatch(Process::isAlive))
                .until(() -> Shell.run(Map.of("SERVER_PORT", ports.get(name).toString()), check)
                                .status()
                        == 0);
    }

    /** Below the ports that the system hands to clients, and apart from those of other tests' clusters. */
    private static int freePort() {
        while (true) {
            try (ServerSocket socket =
                    new ServerSocket(ThreadLocalRandom.current().nextInt(25_000, 32_000))) {
                return socket.getLocalPort();
            } catch (IOException _) {
                // Taken: try another.
            }
        }
    }
}
