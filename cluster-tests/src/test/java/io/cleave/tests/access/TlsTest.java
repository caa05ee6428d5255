package io.cleave.tests.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the processes as on real hosts, each configured by its environment. */
class TlsTest {
    private static final String STORE_PASSWORD = "store-password";

    @TempDir
    Path dir;

    private final List<Process> processes = new ArrayList<>();

    @AfterEach
    void stop() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private Process start(String name, String program, Map<String, String> settings) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of("..", "cleave").toAbsolutePath().toString(), program)
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve(name + ".log").toFile());
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JDK_JAVA_OPTIONS",
                        "-XX:TieredStopAtLevel=1 -Xmx512m",
                        "CLEAVE_PASSWORD",
                        LocalCluster.PASSWORD,
                        "CLEAVE_CLUSTER_SECRET",
                        "the cluster's secret",
                        "CLEAVE_DIR",
                        dir.resolve(name).toString(),
                        "CLEAVE_NODE_NAME",
                        name));
        builder.environment().putAll(settings);
        processes.add(builder.start());
        return processes.getLast();
    }

    private Map<String, String> secured(int port, int controlPort) throws IOException {
        String certificate = dir.resolve("cleave.crt").toString();
        return Map.of(
                "SERVER_PORT",
                "" + port,
                "CLEAVE_NODE_TRANSPORTPORT",
                "" + freePort(),
                "CLEAVE_CONTROLPLANES",
                "https://127.0.0.1:" + controlPort,
                "SERVER_SSL_BUNDLE",
                "cleave",
                "SPRING_SSL_BUNDLE_PEM_CLEAVE_KEYSTORE_CERTIFICATE",
                certificate,
                "SPRING_SSL_BUNDLE_PEM_CLEAVE_KEYSTORE_PRIVATEKEY",
                dir.resolve("cleave.key").toString(),
                "SPRING_SSL_BUNDLE_PEM_CLEAVE_TRUSTSTORE_CERTIFICATE",
                certificate);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Makes a certificate for 127.0.0.1, and returns a context that trusts it. */
    private SSLContext certify(String name) throws Exception {
        Path file = dir.resolve(name + ".p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                file.toString(),
                "-storepass",
                STORE_PASSWORD));
        keytool.addAll(List.of("-genkeypair -keyalg EC -dname CN=%s -ext san=ip:127.0.0.1"
                .formatted(name)
                .split(" ", -1)));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
        writePem("cleave.crt", "CERTIFICATE", store.getCertificate("mykey").getEncoded());
        writePem(
                "cleave.key",
                "PRIVATE KEY",
                store.getKey("mykey", STORE_PASSWORD.toCharArray()).getEncoded());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private void writePem(String file, String kind, byte[] content) throws IOException {
        Files.writeString(
                dir.resolve(file),
                "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                        .formatted(kind, Base64.getMimeEncoder().encodeToString(content), kind));
    }

    private static void awaitReady(Client process) {
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> process.call("GET /actuator/health/readiness").status() == 200);
    }

    @Test
    void aClusterWorksOverTlsAndItsUsersOutliveTheControlPlane() throws Exception {
        HttpClient http = Api.builder().sslContext(certify("cleave")).build();
        List<Integer> ports = List.of(freePort(), freePort(), freePort());
        List<Client> admins = ports.stream()
                .map(port -> new Client(http, URI.create("https://127.0.0.1:" + port), null)
                        .as("admin", LocalCluster.PASSWORD))
                .toList();
        Map<String, String> first = secured(ports.get(1), ports.get(0));
        Process control = start("control", "control-plane", secured(ports.get(0), ports.get(0)));
        Process restarted = start("one", "node", first);
        start("two", "node", secured(ports.get(2), ports.get(0)));
        admins.forEach(TlsTest::awaitReady);
        Client node = admins.get(1);

        node.call("PUT /books?wait_for_active_shards=all", "{'settings':{'number_of_shards':1,'number_of_replicas':1}}")
                .ok();
        assertThat(node.call("PUT /books/_doc/1", "{'title':'Emma'}")
                        .ok()
                        .at("/_shards/successful")
                        .asInt())
                .isEqualTo(2);
        admins.getFirst()
                .call(
                        "GET /admin/collections?action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=books&num_shards=3")
                .ok();
        node.call("PUT /_security/user/ann", "{'password':'a password of hers','roles':['viewer']}")
                .ok();
        node.call(
                        "PUT /_cluster/settings",
                        "{'persistent':{'cluster.remote.self':{'seeds':'https://127.0.0.1:%d','credentials':'ann:a password of hers'}}}"
                                .formatted(ports.get(2)))
                .ok();
        node.call("POST /books/_refresh").ok();
        assertThat(node.call("GET /self:books/_count").ok().get("count").asInt())
                .isEqualTo(1);
        for (int port : List.of(ports.get(1), Integer.parseInt(first.get("CLEAVE_NODE_TRANSPORTPORT")))) {
            try (Socket socket = http.sslContext().getSocketFactory().createSocket("127.0.0.1", port)) {
                assertThat(((SSLSocket) socket).getSession().getPeerPrincipal().getName())
                        .isEqualTo("CN=cleave");
            }
        }
        assertThatThrownBy(() -> new Client(http, URI.create("http://127.0.0.1:" + ports.get(1)), null).call("GET /"))
                .hasCauseInstanceOf(IOException.class);

        control.destroyForcibly().onExit().join();
        restarted.destroyForcibly().onExit().join();
        start("one", "node", first);
        awaitReady(node);

        assertThat(node.as("ann", "a password of hers")
                        .call("GET /books/_doc/1")
                        .text())
                .contains("Emma");
        for (String log : List.of("control.log", "one.log", "two.log")) {
            assertThat(Files.readString(dir.resolve(log)))
                    .doesNotContain("of hers", LocalCluster.PASSWORD, "cluster's secret");
        }
    }

    @Test
    @Tag("long")
    void aRenewedCertificateIsServedAndTrustedWithoutARestart() throws Exception {
        HttpClient before = Api.builder().sslContext(certify("old")).build();
        int controlPort = freePort();
        int port = freePort();
        Map<String, String> settings = secured(port, controlPort);
        start("control", "control-plane", secured(controlPort, controlPort));
        start("one", "node", settings);
        URI node = URI.create("https://127.0.0.1:" + port);
        awaitReady(new Client(before, node, null));

        SSLContext renewed = certify("new");

        for (int each : List.of(controlPort, port, Integer.parseInt(settings.get("CLEAVE_NODE_TRANSPORTPORT")))) {
            Awaitility.await().atMost(Duration.ofSeconds(45)).ignoreExceptions().until(() -> {
                try (Socket socket = renewed.getSocketFactory().createSocket("127.0.0.1", each)) {
                    return ((SSLSocket) socket)
                            .getSession()
                            .getPeerPrincipal()
                            .getName()
                            .equals("CN=new");
                }
            });
        }
        Client admin =
                new Client(Api.builder().sslContext(renewed).build(), node, null).as("admin", LocalCluster.PASSWORD);
        admin.call("PUT /books/_doc/1", "{'title':'Emma'}").ok();
    }

    @Test
    void neitherProgramListensBeyondLoopbackWithoutIt() throws Exception {
        for (String program : List.of("node", "control-plane")) {
            start(program, program, Map.of("SERVER_ADDRESS", "0.0.0.0", "SERVER_PORT", "" + freePort()));
        }
        for (Process process : processes) {
            assertThat(process.waitFor(Duration.ofMinutes(2))).isTrue();
            assertThat(process.exitValue()).isNotZero();
        }
        for (String log : List.of("node.log", "control-plane.log")) {
            assertThat(Files.readString(dir.resolve(log))).contains("without TLS", "cleave.network.trusted");
        }
    }
}
