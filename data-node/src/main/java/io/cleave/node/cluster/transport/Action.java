package io.cleave.node.cluster.transport;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;

/** A kind of request between nodes. Its name is part of the protocol. */
public record Action<Q, A>(String name, Codec<Q> request, Codec<A> answer, Metering metering) {
    /** What is charged to the memory of the user whose request sends the action, and so may be refused. */
    public enum Metering {
        ALL,
        /** The answer tells of writes that have been applied, and must not be lost. */
        ALL_BUT_THE_ANSWER,
        /** The cluster needs it to stay whole. It also travels apart from users' requests. */
        NOTHING
    }

    public Action(String name, Codec<Q> request, Codec<A> answer) {
        this(name, request, answer, Metering.ALL);
    }

    public static <Q, A> Action<Q, A> unmetered(String name, Codec<Q> request, Codec<A> answer) {
        return new Action<>(name, request, answer, Metering.NOTHING);
    }

    MemoryAccount payerOfAnswer(MemoryAccount caller) {
        return metering == Metering.ALL ? caller : MemoryAccount.UNMETERED;
    }
}
