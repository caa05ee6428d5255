package io.cleave.node.rest.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.node.cluster.config.NetworkThreads;
import io.cleave.node.cluster.config.ServerProperties;
import io.cleave.node.cluster.config.Tls;
import io.cleave.node.cluster.topology.TestNode;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.StandardEnvironment;

/** Speaks to the server in raw bytes, since clients hide the very things that are tested. */
class HttpServerTest {
    private static final String CREDENTIALS =
            "Authorization: Basic " + Base64.getEncoder().encodeToString("admin:password".getBytes(UTF_8));
    private static final String JSON = "Content-Type: application/json";

    private final NetworkThreads network = new NetworkThreads(Tls.NONE);
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final RequestMemory memory = new RequestMemory();
    private final List<String> effects = new CopyOnWriteArrayList<>();
    private final CompletableFuture<String> slowStarted = new CompletableFuture<>();
    private final CompletableFuture<String> slowReleased = new CompletableFuture<>();
    private TestNode node;
    private HttpServer server;
    private Socket socket;
    private InputStream in;

    private record Reply(int status, Map<String, String> headers, BytesRef body) {
        String text() {
            return body.utf8ToString();
        }
    }

    @BeforeEach
    void start(@TempDir Path dir) throws IOException {
        Endpoints endpoints = routes -> routes.add(Need.ADMINISTER, this::echo, "GET,POST /echo/{name}")
                .add(
                        Need.ADMINISTER,
                        _ -> () -> {
                            slowStarted.complete("");
                            return Response.text(slowReleased.join());
                        },
                        "GET /slow")
                .add(Need.ADMINISTER, _ -> HttpServerTest::cancelItself, "GET /cancelled")
                .add(Need.ADMINISTER, _ -> Response::acknowledged, "GET /actuator/health/liveness");
        ServerProperties address = new ServerProperties(InetAddress.getLoopbackAddress(), TestNode.freePort());
        node = TestNode.open(dir, "a", "secret");
        server = new HttpServer(
                new Gate(node.properties(), new StandardEnvironment(), node.topologies()),
                address,
                new CorsProperties(Set.of("https://tools.example")),
                network,
                List.of(endpoints),
                memory,
                meters);
        server.start();
        socket = new Socket(address.address(), address.port());
        socket.setSoTimeout(60_000);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** Says whether it was cancelled already. */
    private static Response cancelItself() {
        boolean before = Cancellation.ofRequest().isCancelled();
        Cancellation.ofRequest().cancel();
        return Response.text(Boolean.toString(before));
    }

    private Handler.Work echo(Request request) {
        BytesRef body = request.body();
        return () -> {
            effects.add(request.variable("name"));
            return Response.json(200, body.length > 0 ? body : new BytesRef("{}"));
        };
    }

    @AfterEach
    void stop() throws IOException {
        socket.close();
        server.stop();
        network.close();
        node.close();
        assertThat(memory.used()).isZero();
    }

    private void sendHead(String line, String... headers) throws IOException {
        String head = line + " HTTP/1.1\r\nHost: node\r\n"
                + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n";
        socket.getOutputStream().write(head.getBytes(UTF_8));
    }

    private Reply exchange(String line, byte[] body, String... headers) throws IOException {
        sendHead(
                line,
                Stream.concat(Stream.of(headers), Stream.of("Content-Length: " + body.length))
                        .toArray(String[]::new));
        socket.getOutputStream().write(body);
        return read(true);
    }

    private Reply exchange(String line, String body, String... headers) throws IOException {
        return exchange(line, body.getBytes(UTF_8), headers);
    }

    private Reply read(boolean withBody) throws IOException {
        int status = Integer.parseInt(readLine().substring(9, 12));
        Map<String, String> headers = new HashMap<>();
        for (String line = readLine(); !line.isEmpty(); line = readLine()) {
            headers.put(
                    line.substring(0, line.indexOf(':')).toLowerCase(Locale.ROOT),
                    line.substring(line.indexOf(':') + 2));
        }
        return new Reply(
                status,
                headers,
                new BytesRef(in.readNBytes(withBody ? Integer.parseInt(headers.get("content-length")) : 0)));
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            assertThat(next).as("the connection is open").isNotNegative();
            line.append((char) next);
        }
        return line.toString().strip();
    }

    private static byte[] zipped(byte[] bytes, int times) throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            for (int time = 0; time < times; time++) {
                out.write(bytes);
            }
        }
        return zipped.toByteArray();
    }

    @Test
    void cancellingOneRequestLeavesTheNextOnItsConnectionAlone() throws IOException {
        assertThat(exchange("GET /cancelled", "", CREDENTIALS).text()).isEqualTo("false");
        assertThat(exchange("GET /cancelled", "", CREDENTIALS).text()).isEqualTo("false");
    }

    @Test
    void onlyTheProbesNeedNoCredentials() throws IOException {
        assertThat(exchange("GET /actuator/health/liveness", "").status).isEqualTo(200);
        assertThat(exchange("GET /actuator/health/liveness", "{}", JSON).status).isEqualTo(401);
        assertThat(exchange("POST /echo/a", "{}", JSON).headers).containsKey("www-authenticate");
        assertThat(exchange("POST /echo/b", "{}", JSON, "Authorization: Basic YWRtaW46eA==").status)
                .isEqualTo(401);
        assertThat(exchange("POST /echo/c", "{}", JSON, CREDENTIALS).status).isEqualTo(200);
        assertThat(effects).containsExactly("c");
    }

    @Test
    void aPageOfAnotherSiteCannotUseRememberedCredentials() throws IOException {
        assertThat(exchange("POST /echo/a", "{}", CREDENTIALS, "Content-Type: text/plain").status)
                .isEqualTo(406);
        assertThat(exchange("POST /echo/b", "", CREDENTIALS, "Origin: http://other.example").status)
                .isEqualTo(403);
        assertThat(exchange("GET /echo/c", "", CREDENTIALS, "Sec-Fetch-Site: cross-site").status)
                .isEqualTo(403);
        assertThat(effects).isEmpty();
    }

    @Test
    void guessingPausesAnAddressButNotCredentialsThatAConnectionHasShown() throws IOException {
        assertThat(exchange("GET /echo/a", "", CREDENTIALS).status).isEqualTo(200);
        int status = 401;
        for (int guess = 0; status == 401 && guess < 100; guess++) {
            status = exchange(
                            "GET /echo/b",
                            "",
                            "Authorization: Basic "
                                    + Base64.getEncoder().encodeToString(("admin:" + guess).getBytes(UTF_8)))
                    .status;
        }
        assertThat(status).isEqualTo(429);
        assertThat(exchange("GET /echo/c", "", CREDENTIALS).status).isEqualTo(200);
    }

    @Test
    void aListedOriginMayCallAndReadTheAnswer() throws IOException {
        String origin = "Origin: https://tools.example";
        assertThat(exchange("OPTIONS /echo/a", "", origin, "Access-Control-Request-Method: POST").headers)
                .containsEntry("access-control-allow-origin", "https://tools.example");
        assertThat(exchange("POST /echo/b", "{}", JSON, origin).status).isEqualTo(401);
        assertThat(exchange("POST /echo/c", "{}", JSON, CREDENTIALS, origin, "Sec-Fetch-Site: cross-site").headers)
                .containsEntry("access-control-allow-origin", "https://tools.example");
        assertThat(effects).containsExactly("c");
    }

    @Test
    void anUnknownParameterIsRefusedBeforeAnyEffect() throws IOException {
        Reply reply = exchange("POST /echo/a?refersh=true", "{}", CREDENTIALS, JSON);

        assertThat(reply.status).isEqualTo(400);
        assertThat(reply.text()).contains("unrecognized parameter: [refersh]");
        assertThat(effects).isEmpty();
    }

    @Test
    void aPathIsCutBeforeItIsDecoded() throws IOException {
        exchange("GET /echo/a%2Fb+c%20é", "", CREDENTIALS);
        assertThat(effects).containsExactly("a/b+c é");
        assertThat(exchange("GET /echo/%zz", "", CREDENTIALS).status).isEqualTo(400);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        sendHead("GET /slow", CREDENTIALS);
        sendHead("HEAD /echo/a", CREDENTIALS);
        sendHead("GET /echo/b");
        sendHead("GET /echo/c", CREDENTIALS);
        slowStarted.join();
        slowReleased.complete("slow");

        assertThat(read(true).text()).isEqualTo("slow");
        assertThat(read(false).headers).containsEntry("content-length", "2");
        assertThat(read(true).status).isEqualTo(401);
        assertThat(read(true).text()).isEqualTo("{}");
        assertThat(effects).containsExactly("a", "c");
    }

    @Test
    void aChunkedBodyFollowsTheInvitationToContinue() throws IOException {
        sendHead("GET /echo/a", CREDENTIALS, JSON, "Expect: 100-continue", "Transfer-Encoding: chunked");
        assertThat(read(false).status).isEqualTo(100);
        socket.getOutputStream().write("2\r\n[1\r\n3\r\n,2]\r\n0\r\n\r\n".getBytes(UTF_8));

        assertThat(read(true).text()).isEqualTo("[1,2]");
    }

    @Test
    void aBodyAboveTheLimitIsRefusedUnreadAndAfterUnzipping() throws IOException {
        assertThat(exchange("POST /echo/a", zipped(new byte[1 << 20], 101), CREDENTIALS, JSON, "Content-Encoding: gzip")
                        .status)
                .isEqualTo(413);
        sendHead("POST /echo/a", CREDENTIALS, JSON, "Content-Length: " + (Heap.BODY + 1));

        assertThat(read(true).status).isEqualTo(413);
        assertThat(effects).isEmpty();
    }

    @Test
    void aFullBudgetRefusesLargeBodiesButNotSmallOnes() throws IOException {
        String large = " ".repeat(1 << 20) + "{}";
        try (MemoryAccount others = memory.open("others")) {
            others.chargeRegardless(Heap.REQUESTS);
            assertThat(exchange("POST /echo/a", large, CREDENTIALS, JSON).status)
                    .isEqualTo(429);
            assertThat(exchange("POST /echo/b", "{}", CREDENTIALS, JSON).status).isEqualTo(200);
        }
        assertThat(exchange("POST /echo/c", large, CREDENTIALS, JSON).status).isEqualTo(200);
    }

    @Test
    void anAnswerThatIsNotReadStaysChargedAndOutOfDirectMemory() throws IOException {
        byte[] body = ("\"" + "x".repeat(32 << 20) + "\"").getBytes(UTF_8);
        ByteBufAllocatorMetric direct = ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT).metric();
        long before = direct.usedDirectMemory();
        sendHead("POST /echo/a", CREDENTIALS, JSON, "Content-Length: " + body.length);
        socket.getOutputStream().write(body);
        await().until(() -> in.available() > 0);

        assertThat(memory.used()).isGreaterThanOrEqualTo(body.length);
        assertThat(direct.usedDirectMemory() - before).isLessThan(body.length / 2);
        assertThat(read(true).body.length).isEqualTo(body.length);
        await().until(() -> memory.used() == 0);
    }

    @Test
    void zipsBothWays() throws IOException {
        byte[] body = ("[" + "1,".repeat(5000) + "1]").getBytes(UTF_8);
        Reply reply = exchange(
                "POST /echo/a", zipped(body, 1), CREDENTIALS, JSON, "Content-Encoding: gzip", "Accept-Encoding: gzip");

        assertThat(new GZIPInputStream(new ByteArrayInputStream(reply.body.bytes)))
                .hasBinaryContent(body);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.b         | {"a":[{"b":1.50}]}
            **.b        | {"a":[{"b":1.50},{"c":{"b":2}}]}
            *,-a.c      | {"a":[{"b":1.50}],"d":1e400}
            -a          | {"d":1e400}
            missing     | {}
            """)
    void filtersAnswersWithoutChangingNumbers(String paths, String expected) throws IOException {
        String body = "{\"a\":[{\"b\":1.50},{\"c\":{\"b\":2}}],\"d\":1e400}";

        assertThat(exchange("POST /echo/a?filter_path=" + paths, body, CREDENTIALS, JSON)
                        .text())
                .isEqualTo(expected);
    }

    @Test
    void stoppingLetsARequestFinish() throws IOException {
        sendHead("GET /slow", CREDENTIALS);
        slowStarted.join();
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(server::stop);
        await().until(() -> !server.isRunning());
        slowReleased.complete("done");

        assertThat(read(true).text()).isEqualTo("done");
        stopped.join();
        assertThat(in.read()).isEqualTo(-1);
    }
}
