package io.cleave.node.cluster.transport;

import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Node;
import io.cleave.node.cluster.topology.LocalTopology;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection's opening. Both ends send a greeting with a fresh random number. The dialler then proves the
 * cluster secret with an HMAC of both greetings, and only then does the other end, so a stranger gets nothing to test
 * guesses against. A proof names its role and both numbers: it cannot be reflected or replayed.
 */
final class Handshake {
    /** Of the greeting and the frames. Levels govern what the frames hold. */
    static final int PROTOCOL_VERSION = 2;

    private static final int MAGIC = 0x56454C43;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final LocalTopology topologies;
    private final String secret;
    private final @Nullable String dialled;
    private final BytesRef greeting;
    private @Nullable Greeting peer;

    /** The dialled node is null at the end that accepted the connection. */
    Handshake(LocalTopology topologies, String secret, @Nullable String dialled) {
        this.topologies = topologies;
        this.secret = secret;
        this.dialled = dialled;
        byte[] nonce = new byte[32];
        RANDOM.nextBytes(nonce);
        greeting = new WireWriter()
                .writeInt(MAGIC)
                .writeInt(PROTOCOL_VERSION)
                .writeString(Levels.OWN.toString())
                .writeString(topologies.current().clusterId())
                .writeString(topologies.localNode())
                .writeString(topologies.folderId())
                .writeBytes(new BytesRef(nonce))
                .toBytes();
    }

    BytesRef greeting() {
        return greeting;
    }

    /** Takes the peer's next message, and returns the peer's name once it has proved itself. */
    @Nullable
    String receive(BytesRef message, Consumer<BytesRef> reply) throws IOException {
        boolean dialler = dialled != null;
        if (peer == null) {
            peer = readGreeting(message);
            if (dialler) {
                reply.accept(new BytesRef(proof(true, greeting, message)));
            }
            return null;
        }
        if (!MessageDigest.isEqual(proof(!dialler, peer.bytes, greeting), BytesRef.deepCopyOf(message).bytes)) {
            throw new IOException("the peer does not have this cluster's secret");
        }
        Node known = topologies.current().nodes().get(peer.name);
        if (known != null && !known.folderId().equals(peer.folderId)) {
            throw new IOException("the peer calls itself %s, but has another folder".formatted(peer.name));
        }
        if (!dialler) {
            reply.accept(new BytesRef(proof(false, greeting, peer.bytes)));
        } else if (!peer.name.equals(dialled)) {
            throw new IOException("%s answers at the address of %s".formatted(peer.name, dialled));
        }
        return peer.name;
    }

    private Greeting readGreeting(BytesRef message) throws IOException {
        WireReader in = new WireReader(message);
        if (in.readInt() != MAGIC) {
            throw new IOException("the peer is not a Cleave node");
        }
        int version = in.readInt();
        if (version != PROTOCOL_VERSION) {
            throw new IOException("the peer speaks protocol %d, and this node %d; upgrade the older one"
                    .formatted(version, PROTOCOL_VERSION));
        }
        Levels levels = Levels.parse(in.readString(), "the peer");
        if (!levels.overlaps(Levels.OWN)) {
            throw new IOException("the peer speaks levels %s, and this node %s".formatted(levels, Levels.OWN));
        }
        String clusterId = in.readString();
        if (clusterId.isEmpty() || !clusterId.equals(topologies.current().clusterId())) {
            throw new IOException("the peer and this node are not in the same cluster");
        }
        return new Greeting(in.readString(), in.readString(), message);
    }

    private byte[] proof(boolean byDialler, BytesRef prover, BytesRef verifier) {
        BytesRef text = new WireWriter()
                .writeBoolean(byDialler)
                .writeBytes(prover)
                .writeBytes(verifier)
                .toBytes();
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, secret).hmac(BytesRef.deepCopyOf(text).bytes);
    }

    private record Greeting(String name, String folderId, BytesRef bytes) {}
}
