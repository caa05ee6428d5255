package io.cleave.node.cluster.transport;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireWriter;
import io.netty.buffer.ByteBuf;

/**
 * A request that is encoded, but has no connection yet. A message is a kind, the call's id, the sender's topology
 * version and, for a request, the action's name and the user who pays for it, if any.
 *
 * @param frameMemory holds the frame until it is sent
 * @param answerPayer is charged for the answer
 */
record Outgoing(String action, ByteBuf frame, MemoryAccount frameMemory, MemoryAccount answerPayer) {
    static final byte REQUEST = 0;
    static final byte ANSWER = 1;
    static final byte FAILURE = 2;

    private static final int ID_OFFSET = Integer.BYTES + 1;

    static <Q> Outgoing of(Action<Q, ?> action, Q request, long topologyVersion) {
        MemoryAccount caller =
                action.metering() == Action.Metering.NOTHING ? MemoryAccount.UNMETERED : MemoryAccount.current();
        MemoryAccount frameMemory = caller.step();
        WireWriter out = start(frameMemory, REQUEST, 0, topologyVersion)
                .writeString(action.name())
                .writeOptional(caller.isMetered() ? caller.user() : null, WireWriter::writeString);
        action.request().write(out, request);
        return new Outgoing(action.name(), Frames.finish(out), frameMemory, action.payerOfAnswer(caller));
    }

    static WireWriter start(MemoryAccount payer, byte kind, long id, long topologyVersion) {
        return Frames.start(payer).writeByte(kind).writeLong(id).writeNumber(topologyVersion);
    }

    ByteBuf withId(long id) {
        return frame.setLongLE(ID_OFFSET, id);
    }
}
