package io.cleave.tests.api;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.harness.Ports;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs programs that were written for Elasticsearch, unchanged. Each has a folder under {@code applications}, with a POM of
 * its own, so that its libraries meet none of the project's.
 */
@Tag("long")
class ApplicationsTest {
    private static final Path APPLICATIONS = Path.of("applications").toAbsolutePath();
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final Api node = LocalCluster.shared().node(1);

    @TempDir
    Path dir;

    private String classPath(String application) throws IOException {
        Path file = dir.resolve("class-path");
        Commands.run(
                "mvn",
                "-B",
                "-q",
                "-f",
                APPLICATIONS.resolve(application).toString(),
                "dependency:build-classpath",
                "-Dmdep.outputFile=" + file);
        return Files.readString(file);
    }

    private String runMain(String application, String... options) throws IOException {
        String libraries = classPath(application);
        Commands.run(
                JAVA + "c",
                "-proc:none",
                "-cp",
                libraries,
                "-d",
                dir.toString(),
                APPLICATIONS
                        .resolve(application)
                        .resolve("src/main/java/Main.java")
                        .toString());
        ProcessBuilder java = new ProcessBuilder(
                        JAVA, "-XX:TieredStopAtLevel=1", "-cp", dir + File.pathSeparator + libraries)
                .directory(dir.toFile());
        java.command().addAll(List.of(options));
        java.command().addAll(List.of("Main", node.address().toString()));
        java.environment().putAll(Map.of("PASSWORD", Cluster.PASSWORD, "SPARK_LOCAL_IP", "127.0.0.1"));
        return Commands.run(java);
    }

    @Test
    void hibernateSearchIndexesAndSearches() throws IOException {
        assertThat(runMain("hibernate-search"))
                .contains(
                        "fuzzy [2, 1]",
                        "near [3]",
                        "marked [[The <em>Sea</em>]]",
                        "genres {fiction=2, guide=1}",
                        "left [2, 3]");
    }

    @Test
    void sparkWritesAndReadsEachShardOnce() throws IOException {
        node.create("spark-rows", 3, 1, Map.of());
        assertThat(runMain(
                        "spark",
                        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "--add-opens=java.base/java.io=ALL-UNNAMED",
                        "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"))
                .contains("partitions 3", "rows 1000", "sum 49800");
        node.delete("/spark-rows").ok();
    }

    @Test
    void zipkinStoresAndFindsATrace() throws IOException {
        int port = Ports.free(1);
        ProcessBuilder server = new ProcessBuilder(
                        JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        classPath("zipkin"),
                        "--armeria.ports[0].ip=127.0.0.1",
                        "--armeria.ports[0].port=" + port,
                        "--armeria.ports[0].protocols[0]=http")
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve("zipkin.log").toFile());
        server.environment()
                .putAll(Map.of(
                        "STORAGE_TYPE",
                        "elasticsearch",
                        "ES_HOSTS",
                        node.address().toString(),
                        "ES_USERNAME",
                        "admin",
                        "ES_PASSWORD",
                        Cluster.PASSWORD));
        Process process = server.start();
        try {
            Api zipkin = new Api(URI.create("http://127.0.0.1:" + port));
            await().atMost(Layouts.PATIENCE)
                    .ignoreException(UncheckedIOException.class)
                    .until(() -> zipkin.get("/health").status() == 200);
            zipkin.post("/api/v2/spans", json("""
                    [{traceId: '00000000000000a1', id: '00000000000000b1', name: 'checkout', timestamp: %d000, duration: 900,
                      localEndpoint: {serviceName: 'shop'}, tags: {colour: 'red'}}]""".formatted(System.currentTimeMillis())))
                    .ok();

            await().atMost(Layouts.PATIENCE)
                    .untilAsserted(() -> assertThat(zipkin.get(
                                            "/api/v2/traces?serviceName=shop&annotationQuery=colour%3Dred&minDuration=500")
                                    .text())
                            .as(Files.readString(dir.resolve("zipkin.log")))
                            .contains("00000000000000a1"));
            assertThat(zipkin.get("/api/v2/services").text()).isEqualTo("[\"shop\"]");
            assertThat(zipkin.get("/api/v2/spans?serviceName=shop").text()).isEqualTo("[\"checkout\"]");
            assertThat(zipkin.get("/api/v2/traces?annotationQuery=colour%3Dblue")
                            .ok())
                    .isEmpty();
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }
}
