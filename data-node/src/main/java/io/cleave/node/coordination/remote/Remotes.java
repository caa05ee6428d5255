package io.cleave.node.coordination.remote;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.config.Tls;
import io.cleave.node.cluster.topology.Topologies;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** The remotes that the cluster's settings name. A node connects to one when it first needs to. */
@Component
public final class Remotes implements AutoCloseable {
    private static final Duration CHECK_TIME = Duration.ofSeconds(2);
    private static final String NO_SUCH_INDEX = "no such index [";

    private final Topologies topologies;
    private final RemoteSettings settings;
    private final CredentialCipher credentialCipher;
    private final Tls tls;
    private final MeterRegistry meters;
    private final Map<String, RemoteConnection> links = new ConcurrentHashMap<>();
    private volatile Parsed parsed = new Parsed(-1, new TreeMap<>());

    private record Parsed(long version, SortedMap<String, Remote> remotes) {}

    Remotes(
            Topologies topologies,
            RemoteSettings settings,
            CredentialCipher credentialCipher,
            Tls tls,
            MeterRegistry meters) {
        this.topologies = topologies;
        this.settings = settings;
        this.credentialCipher = credentialCipher;
        this.tls = tls;
        this.meters = meters;
        topologies.onChange(_ -> links.forEach((name, remoteConnection) -> {
            if (!remoteConnection.remote().equals(all().get(name)) && links.remove(name, remoteConnection)) {
                remoteConnection.close();
            }
        }));
    }

    public SortedMap<String, Remote> all() {
        Topology topology = topologies.current();
        Parsed known = parsed;
        if (known.version != topology.version()) {
            known = new Parsed(topology.version(), Collections.unmodifiableSortedMap(settings.in(topology)));
            parsed = known;
        }
        return known.remotes;
    }

    public Remote named(String name) {
        Remote remote = all().get(name);
        if (remote == null) {
            throw new CleaveException(ErrorCode.NO_SUCH_REMOTE_CLUSTER, "no such remote cluster: [%s]".formatted(name));
        }
        return remote;
    }

    /**
     * Calls a remote. Every failure names it.
     *
     * @param request is asked for again for each gateway that is tried, since it may tell of the time left
     */
    public <Q, A> A call(
            String name, RemoteAction<Q, A> action, Supplier<Q> request, Deadline deadline, Cancellation cancellation) {
        RemoteConnection remoteConnection = remoteConnection(named(name));
        long start = System.nanoTime();
        String outcome = "failure";
        try {
            A answer = remoteConnection.call(action, request, deadline, cancellation);
            outcome = "success";
            return answer;
        } catch (CleaveException failure) {
            throw new CleaveException(
                    failure.code(),
                    failure.reason().startsWith(NO_SUCH_INDEX)
                            ? NO_SUCH_INDEX + name + ":" + failure.reason().substring(NO_SUCH_INDEX.length())
                            : "remote cluster [%s]: %s".formatted(name, failure.reason()));
        } finally {
            meters.timer("cleave.remote.calls", "remote", name, "outcome", outcome)
                    .record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        }
    }

    private RemoteConnection remoteConnection(Remote remote) {
        if (!settings.connects()) {
            throw Errors.illegalArgument("%s has [%sconnect] set to false, so it cannot reach the remote cluster [%s]"
                    .formatted(topologies.localNode(), RemoteSettings.PREFIX, remote.name()));
        }
        return links.compute(remote.name(), (name, remoteConnection) -> {
            if (remoteConnection != null && remoteConnection.remote().equals(remote)) {
                return remoteConnection;
            }
            if (remoteConnection != null) {
                remoteConnection.close();
            }
            String sealed = remote.sealedCredentials();
            return new RemoteConnection(
                    remote,
                    () -> new RemoteClient(
                            remote,
                            () -> sealed == null ? new byte[0] : credentialCipher.open(name, sealed),
                            tls.clientContext()));
        });
    }

    /** Asks each remote how it is, all at once. */
    public Map<String, Object> describeAll() {
        Map<String, Object> answer = new TreeMap<>();
        Futures.inParallel(all().values(), remote -> Map.entry(remote.name(), describe(remote)))
                .forEach(entry -> answer.put(entry.getKey(), entry.getValue()));
        return answer;
    }

    private Map<String, Object> describe(Remote remote) {
        Map<String, Object> about = new LinkedHashMap<>();
        List<URI> gateways = List.of();
        try {
            Gateways.Known known = remoteConnection(remote).check(Deadline.after(CHECK_TIME));
            gateways = known.gateways();
            about.put("protocol", known.protocol());
        } catch (CleaveException failure) {
            about.put("error", failure.reason());
        }
        about.put("connected", !gateways.isEmpty());
        about.put("mode", "sniff");
        about.put("seeds", remote.seeds().stream().map(Remote::shown).toList());
        about.put("gateways", gateways.stream().map(Remote::shown).sorted().toList());
        about.put("num_nodes_connected", gateways.size());
        about.put("max_connections_per_cluster", remote.connections());
        about.put("initial_connect_timeout", remote.timeout().toMillis() + "ms");
        about.put("skip_unavailable", remote.skipUnavailable());
        return about;
    }

    @Override
    public void close() {
        links.values().forEach(RemoteConnection::close);
    }
}
