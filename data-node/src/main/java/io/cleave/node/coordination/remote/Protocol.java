package io.cleave.node.coordination.remote;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;

/** The versions of the messages between clusters that a program speaks, from the oldest to the newest. */
public record Protocol(int oldest, int newest) {
    /** Raise the newest with any change to a codec that a {@link RemoteAction} uses, and keep reading the one before. */
    public static final Protocol OWN = new Protocol(2, 2);

    public static final String HANDSHAKE_PATH = "/_remote/_handshake";
    public static final String CALL_PATH = "/_remote/_call/";

    /** The newest version that both speak. */
    public int agreeWith(Protocol peer) {
        int agreed = Math.min(newest, peer.newest);
        if (agreed < Math.max(oldest, peer.oldest)) {
            throw new CleaveException(
                    ErrorCode.CONNECT_TRANSPORT,
                    "incompatible protocol: versions %d to %d have none in common with versions %d to %d"
                            .formatted(peer.oldest, peer.newest, oldest, newest));
        }
        return agreed;
    }

    /** What a node tells a caller: the version agreed, and the addresses of the nodes that may be its gateways. */
    public record Handshake(int protocol, List<String> gateways) {}
}
