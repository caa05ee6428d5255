package io.cleave.tests.kubernetes;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A real API server judges the chart's objects, and their pods by the strictest of its security profiles. */
@Tag("long")
@EnabledIf("io.cleave.tests.kubernetes.Pods#toolsAreInstalled")
class ApiServerTest {
    private static final String TOKEN = UUID.randomUUID().toString();

    private final List<Process> processes = new ArrayList<>();
    private final int port = Ports.free(3);

    @TempDir
    Path dir;

    @AfterEach
    void stop() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private void start(String... command) throws IOException {
        processes.add(new ProcessBuilder(command)
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve(command[0] + ".log").toFile())
                .start());
    }

    /** The headers and the body. */
    private String post(String path, JsonNode object) {
        return Commands.run(
                "curl",
                "-sSi",
                "--noproxy",
                "*",
                "--cacert",
                dir.resolve("apiserver.crt").toString(),
                "-H",
                "Authorization: Bearer " + TOKEN,
                "--json",
                object.toString(),
                "https://127.0.0.1:%d%s".formatted(port, path));
    }

    @Test
    void everyObjectIsAcceptedWithoutAWarning() throws IOException {
        String etcd = "http://127.0.0.1:" + (port + 1);
        Commands.run("openssl", "genrsa", "-out", dir.resolve("accounts.key").toString());
        Files.writeString(dir.resolve("tokens"), TOKEN + ",test,1,system:masters\n");
        start(
                "etcd",
                "--listen-client-urls=" + etcd,
                "--advertise-client-urls=" + etcd,
                "--listen-peer-urls=http://127.0.0.1:" + (port + 2));
        start(
                "kube-apiserver",
                "--etcd-servers=" + etcd,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=.",
                "--token-auth-file=tokens",
                "--service-account-issuer=test",
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key");
        await().atMost(Layouts.PATIENCE)
                .untilAsserted(() -> assertThat(
                                post(
                                        "/api/v1/namespaces",
                                        json(
                                                "{apiVersion: 'v1', kind: 'Namespace', metadata: {name: 'search', labels: {'pod-security.kubernetes.io/warn': 'restricted'}}}")))
                        .contains(" 201"));

        String signOn =
                "oidc.issuer=https://login.example,oidc.audience=api,oidc.clientId=console,oidc.consoleUrl=https://cleave.example";
        for (String values : List.of("tlsSecretName=certificate," + signOn, "trustedNetwork=true")) {
            assertThat(Chart.render(values, "database.url=jdbc:postgresql://database/cleave")
                            .objects())
                    .hasSize(10)
                    .allSatisfy(object -> {
                        String version = object.required("apiVersion").asString();
                        String path = "/%s/%s/namespaces/search/%ss?dryRun=All&fieldValidation=Strict"
                                .formatted(
                                        version.contains("/") ? "apis" : "api",
                                        version,
                                        object.required("kind").asString().toLowerCase(Locale.ROOT));
                        assertThat(post(path, object))
                                .containsPattern("^HTTP/\\S+ 201")
                                .doesNotContainIgnoringCase("warning:");
                    });
        }
    }
}
