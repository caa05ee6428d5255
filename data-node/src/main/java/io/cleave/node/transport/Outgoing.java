package io.cleave.node.transport;

import io.cleave.node.wire.WireWriter;
import io.netty.buffer.ByteBuf;

/**
 * A request that is encoded, but has no connection yet. A message is a kind, the call's id, the sender's topology
 * version and, for a request, the action's name.
 */
record Outgoing(String action, ByteBuf frame) {
    static final byte REQUEST = 0;
    static final byte ANSWER = 1;
    static final byte FAILURE = 2;

    private static final int ID_OFFSET = Integer.BYTES + 1;

    static <Q> Outgoing of(Action<Q, ?> action, Q request, long topologyVersion) {
        WireWriter out = start(REQUEST, 0, topologyVersion).writeString(action.name());
        action.request().write(out, request);
        return new Outgoing(action.name(), Frames.finish(out));
    }

    static WireWriter start(byte kind, long id, long topologyVersion) {
        return Frames.start().writeByte(kind).writeLong(id).writeNumber(topologyVersion);
    }

    ByteBuf withId(long id) {
        return frame.setLongLE(ID_OFFSET, id);
    }
}
