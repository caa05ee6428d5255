package io.cleave.node.coordination.remote;

import io.cleave.engine.support.wire.Codec;

/** One kind of call to a remote. Repeating one must be harmless, since another gateway is tried when the first fails. */
public record RemoteAction<Q, A>(String name, Codec<Q> request, Codec<A> answer) {}
