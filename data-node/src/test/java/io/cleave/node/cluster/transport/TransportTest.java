package io.cleave.node.cluster.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.memory.RequestMemory;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.config.NetworkThreads;
import io.cleave.node.cluster.config.ServerProperties;
import io.cleave.node.cluster.config.Tls;
import io.cleave.node.cluster.topology.NodeVitals;
import io.cleave.node.cluster.topology.TestNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransportTest {
    private static final Duration LONG = Duration.ofMinutes(5);
    private static final Codec<BytesRef> BYTES = new Codec<>(WireWriter::writeBytes, WireReader::readBytes);
    private static final Action<BytesRef, BytesRef> ECHO = new Action<>("echo", BYTES, BYTES);
    private static final Action<BytesRef, BytesRef> VITAL_ECHO = Action.unmetered("vital-echo", BYTES, BYTES);
    private static final Action<Long, BytesRef> FILL = new Action<>("fill", Codec.NUMBER, BYTES);
    private static final Action<String, Long> VERSION = new Action<>("version", Codec.STRING, Codec.NUMBER);
    private static final Action<String, String> REFUSE = new Action<>("refuse", Codec.STRING, Codec.STRING);
    private static final Action<String, String> HANG = new Action<>("hang", Codec.STRING, Codec.STRING);

    @TempDir
    Path dir;

    private final NetworkThreads network = new NetworkThreads(Tls.NONE);
    private final CompletableFuture<String> hanging = new CompletableFuture<>();
    private final CompletableFuture<String> released = new CompletableFuture<>();
    private final RequestMemory memoryOfA = new RequestMemory(8 << 20, 4 << 20);
    private final RequestMemory memoryOfB = new RequestMemory(8 << 20, 4 << 20);
    private final NodeVitals vitalsOfA = new NodeVitals();
    private TestNode a;
    private TestNode b;
    private NettyTransport fromA;
    private NettyTransport atB;

    private void start(String secretOfB, String clusterOfB) throws IOException {
        a = TestNode.open(dir, "a", "secret");
        b = TestNode.open(dir, "b", secretOfB);
        Topology founding = Topology.founding("cluster");
        Topology both = founding.apply(TestNode.change(founding, a.listing(), b.listing()));
        a.join(both);
        b.join(clusterOfB.equals("cluster") ? both : Topology.founding(clusterOfB));
        fromA = transport(a);
        atB = transport(b);
    }

    private void start() throws IOException {
        start("secret", "cluster");
    }

    private NettyTransport transport(TestNode node) {
        NettyTransport transport = new NettyTransport(
                node.topologies(),
                node.properties(),
                new ServerProperties(InetAddress.getLoopbackAddress(), 0),
                network,
                node.equals(a) ? memoryOfA : memoryOfB,
                node.equals(a) ? vitalsOfA : new NodeVitals(),
                new SimpleMeterRegistry());
        transport.serve(ECHO, (request, _) -> request);
        transport.serve(VITAL_ECHO, (request, _) -> request);
        transport.serve(FILL, (length, _) -> new BytesRef(new byte[length.intValue()]));
        transport.serve(VERSION, (_, _) -> node.topology().version());
        transport.serve(REFUSE, (_, sender) -> {
            throw new CleaveException(ErrorCode.VERSION_CONFLICT_ENGINE, "no, " + sender);
        });
        transport.serve(HANG, (request, _) -> {
            hanging.complete(request);
            return released.join();
        });
        transport.start();
        return transport;
    }

    @AfterEach
    void stop() throws IOException {
        released.complete("");
        fromA.stop();
        atB.stop();
        network.close();
        a.close();
        b.close();
    }

    private static void assertUnanswered(CompletableFuture<?> call, String reason) {
        assertThatThrownBy(() -> Futures.await(call))
                .isInstanceOfSatisfying(
                        CleaveException.class,
                        failure ->
                                assertThat(failure.code().callsForRerouting()).isTrue())
                .hasMessageContaining(reason);
    }

    @Test
    void concurrentCallsOfAllSizesGetTheirOwnAnswers() throws IOException {
        start();
        Random random = new Random(1);
        List<BytesRef> requests = Stream.generate(() -> {
                    byte[] bytes = new byte[random.nextInt(1 << random.nextInt(22))];
                    random.nextBytes(bytes);
                    return new BytesRef(bytes);
                })
                .limit(200)
                .toList();

        assertThat(Futures.inParallel(
                        requests,
                        request -> fromA.call("b", ECHO, request, LONG).bytesEquals(request)))
                .containsOnly(true);
    }

    @Test
    void aNodeWithoutMemoryRefusesUsersButNotTheCluster() throws IOException {
        start();
        BytesRef large = new BytesRef(new byte[1 << 20]);
        try (MemoryAccount caller = memoryOfA.open("user");
                MemoryAccount others = memoryOfB.open("others")) {
            others.chargeRegardless(8 << 20);

            assertThatThrownBy(() -> caller.run(() -> fromA.call("b", ECHO, large, LONG)))
                    .hasMessageContaining("requests in flight fill");
            assertThat(caller.run(() -> fromA.call("b", VITAL_ECHO, large, LONG)))
                    .isEqualTo(large);
            assertThat(caller.run(() -> fromA.call("b", VERSION, "", LONG))).isEqualTo(2);
        }
        await().until(() -> memoryOfA.used() + memoryOfB.used() == 0);
    }

    @Test
    void anAnswerThatItsCallerHasNoMemoryForIsSkipped() throws IOException {
        start();
        try (MemoryAccount caller = memoryOfA.open("user")) {
            assertThat(caller.run(() -> fromA.call("b", FILL, 3L << 20, LONG)).length)
                    .isEqualTo(3 << 20);

            assertThatThrownBy(() -> caller.run(() -> fromA.call("b", FILL, 3L << 20, LONG)))
                    .hasMessageContaining("needs more than");
            assertThat(caller.run(() -> fromA.call("b", FILL, 100L, LONG)).length)
                    .isEqualTo(100);
        }
        await().until(() -> memoryOfA.used() + memoryOfB.used() == 0);
    }

    @Test
    void aHandlersFailureKeepsItsCodeAndReason() throws IOException {
        start();
        for (String node : List.of("a", "b")) {
            assertThatThrownBy(() -> fromA.call(node, REFUSE, "", LONG))
                    .isInstanceOfSatisfying(
                            CleaveException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.VERSION_CONFLICT_ENGINE))
                    .hasMessage("no, a");
        }
    }

    @Test
    void aHandlerRunsOnlyOnceItsNodeHasTheCallersTopology() throws IOException {
        start();
        for (int versions : new int[] {1, 30}) {
            a.advance(versions);
            assertThat(fromA.call("b", VERSION, "", LONG))
                    .isEqualTo(a.topology().version());
            assertThat(b.topology()).isEqualTo(a.topology());
        }
    }

    @Test
    void anAnswerMakesTheCallerCatchUp() throws IOException {
        start();
        b.advance(3);
        fromA.call("b", VERSION, "", LONG);

        await().until(() -> a.topology().equals(b.topology()));
    }

    @Test
    void aCallEndsWhenItsTimeRunsOut() throws IOException {
        start();
        assertUnanswered(fromA.send("b", HANG, "", Duration.ofMillis(1)), "time ran out");
        assertUnanswered(fromA.send("a", HANG, "", Duration.ofMillis(1)), "time ran out");
    }

    @Test
    void aCallEndsWhenItsNodeIsDeclaredDead() throws IOException {
        start();
        CompletableFuture<String> call = fromA.send("b", HANG, "", LONG);
        hanging.join();
        a.take(TestNode.change(a.topology(), b.listing().withLive(false)));

        assertUnanswered(call, "not live");
        assertUnanswered(fromA.send("b", VERSION, "", LONG), "not live");
    }

    @Test
    void callsFailWhileAPeerIsDownAndWorkOnceItIsBack() throws IOException {
        start();
        CompletableFuture<String> call = fromA.send("b", HANG, "", LONG);
        hanging.join();
        atB.stop();
        assertUnanswered(call, "closed");
        assertUnanswered(fromA.send("b", VERSION, "", LONG), "refused");

        atB = transport(b);
        assertThat(fromA.call("b", VERSION, "", LONG)).isEqualTo(2);
    }

    @Test
    void probesTellWhetherAPeerAnswersEvenIfItIsNotLive() throws IOException {
        start();
        a.take(TestNode.change(a.topology(), b.listing().withLive(false)));
        await().until(() -> vitalsOfA.peers().equals(Map.of("b", true)));

        atB.stop();
        await().until(() -> vitalsOfA.peers().equals(Map.of("b", false)));
    }

    @Test
    void aPeerWithAnotherSecretIsRefused() throws IOException {
        start("another secret", "cluster");
        assertUnanswered(fromA.send("b", HANG, "", LONG), "handshake");
        assertThat(hanging).isNotDone();
    }

    @Test
    void aPeerOfAnotherClusterIsRefused() throws IOException {
        start("secret", "another cluster");
        assertUnanswered(fromA.send("b", HANG, "", LONG), "same cluster");
        assertThat(hanging).isNotDone();
    }
}
