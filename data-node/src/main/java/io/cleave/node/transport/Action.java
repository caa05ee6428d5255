package io.cleave.node.transport;

import io.cleave.node.wire.Codec;

/** A kind of request between nodes. Its name is part of the protocol. */
public record Action<Q, A>(String name, Codec<Q> request, Codec<A> answer) {}
