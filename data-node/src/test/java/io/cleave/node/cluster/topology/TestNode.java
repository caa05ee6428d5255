package io.cleave.node.cluster.topology;

import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.config.NodeProperties;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A node's configuration, folder and topology, without a control plane: the test publishes the versions. */
public record TestNode(NodeProperties properties, NodeFolder folder, LocalTopology topologies) implements Closeable {
    public static TestNode open(Path parent, String name, String secret) throws IOException {
        NodeProperties properties = new NodeProperties(
                parent.resolve(name).toString(),
                "password",
                secret,
                new NodeProperties.Identity(name, "a", Map.of(), null, freePort(), Set.of(Node.Role.DATA)),
                List.of(URI.create("http://127.0.0.1:" + freePort())));
        NodeFolder folder = new NodeFolder(properties);
        try {
            return new TestNode(properties, folder, new LocalTopology(properties, folder));
        } catch (IOException failure) {
            folder.close();
            throw failure;
        }
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** The change that follows a topology and lists these nodes. */
    public static TopologyChange change(Topology parent, Node... nodes) {
        return new TopologyChange(
                parent.version() + 1,
                parent.hash(),
                UUID.randomUUID().toString(),
                List.of(nodes),
                List.of(),
                List.of(),
                List.of(),
                Map.of(),
                List.of());
    }

    public Node listing() {
        NodeProperties.Identity node = properties.node();
        return new Node(node.name(), folder.id(), "127.0.0.1", 0, node.transportPort(), node.zone(), Map.of(), true);
    }

    public Topology topology() {
        return topologies.current();
    }

    public void join(Topology snapshot) throws IOException {
        topologies.accept(Watch.of(topology()), new Update(snapshot, List.of()));
    }

    public void take(TopologyChange change) throws IOException {
        topologies.accept(Watch.of(topology()), new Update(null, List.of(change)));
    }

    public void advance(int versions) throws IOException {
        for (int step = 0; step < versions; step++) {
            take(change(topology()));
        }
    }

    @Override
    public void close() throws IOException {
        folder.close();
    }
}
