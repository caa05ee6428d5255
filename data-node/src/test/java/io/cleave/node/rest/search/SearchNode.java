package io.cleave.node.rest.search;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.serving.Readers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.lucene.index.DirectoryReader;

/** What one node's searches stand on. */
final class SearchNode implements Topologies, Transport, Readers {
    private final String name;
    private final SearchCluster cluster;

    SearchNode(String name, SearchCluster cluster) {
        this.cluster = cluster;
        this.name = name;
    }

    @Override
    public String localNode() {
        return name;
    }

    @Override
    public Topology current() {
        return cluster.topology;
    }

    @Override
    public void onChange(Consumer<Topology> listener) {
        listener.accept(cluster.topology);
    }

    @Override
    public Topology await(long version, Duration timeout) {
        return cluster.topology;
    }

    @Override
    public void suspect(CoreId core) {
        // No file here is ever damaged.
    }

    @Override
    public DirectoryReader acquire(CoreId core) {
        DirectoryReader reader = cluster.cores.get(core);
        if (reader == null || cluster.refusing.contains(name + "/" + core.shard()) || !reader.tryIncRef()) {
            throw new CleaveException(ErrorCode.UNAVAILABLE_SHARDS, core + " cannot answer");
        }
        Optional.ofNullable(cluster.topology.shard(core))
                .ifPresent(shard -> assertThat(shard.inSync()).contains(name));
        return reader;
    }

    @Override
    public <Q, A> void serve(Action<Q, A> action, Transport.Handler<Q, A> handler) {
        cluster.handlers.put(name + action.name(), handler);
    }

    @Override
    public <Q, A> CompletableFuture<A> send(String node, Action<Q, A> action, Q request, Duration timeout) {
        return CompletableFuture.supplyAsync(() -> call(node, action, request, timeout), Thread::startVirtualThread);
    }

    @Override
    @SuppressWarnings("unchecked") // A handler is registered under its own action's name.
    public <Q, A> A call(String node, Action<Q, A> action, Q request, Duration timeout) {
        if (cluster.silent.contains(node)) {
            throw new CleaveException(ErrorCode.NODE_NOT_CONNECTED, node + " does not answer");
        }
        Optional.ofNullable(cluster.beforeNextRequest.getAndSet(null)).ifPresent(Runnable::run);
        Transport.Handler<Q, A> handler = (Transport.Handler<Q, A>) cluster.handlers.get(node + action.name());
        try {
            if (node.equals(name)) {
                return handler.handle(request, name);
            }
            cluster.sent.add(action.name());
            return carry(action.answer(), handler.handle(carry(action.request(), request), name));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static <T> T carry(Codec<T> codec, T value) {
        WireWriter out = new WireWriter();
        codec.write(out, value);
        return codec.read(new WireReader(out.toBytes()));
    }
}
