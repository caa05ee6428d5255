package io.cleave.node.cluster.config;

import io.cleave.model.topology.Node;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How this process was configured.
 *
 * @param dir the node's folder; take it from {@link NodeFolder}, which holds its lock
 * @param password of the user {@code admin}
 */
@ConfigurationProperties("cleave")
public record NodeProperties(
        @DefaultValue("") String dir,
        @DefaultValue("") String password,
        @DefaultValue("") String clusterSecret,
        @DefaultValue Identity node,
        @DefaultValue("http://127.0.0.1:8983") List<URI> controlPlanes) {

    public NodeProperties {
        require(dir, "cleave.dir");
        require(password, "the environment variable CLEAVE_PASSWORD");
        require(clusterSecret, "the environment variable CLEAVE_CLUSTER_SECRET");
        require(node.name(), "cleave.node.name");
        if (controlPlanes.isEmpty()) {
            throw new IllegalArgumentException("Set cleave.control-planes to at least one URL");
        }
        controlPlanes = List.copyOf(controlPlanes);
    }

    private static void require(String value, String name) {
        if (value.isBlank()) {
            throw new IllegalArgumentException("Set %s: a data node does not start without it".formatted(name));
        }
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return "%s in %s".formatted(node, dir);
    }

    /**
     * What the node tells the cluster of itself.
     *
     * @param host where other nodes reach this one, if that is not {@code server.address}
     */
    public record Identity(
            @DefaultValue("") String name,
            @DefaultValue("default") String zone,
            @DefaultValue Map<String, String> attributes,
            @Nullable String host,
            @DefaultValue("9300") int transportPort,
            @DefaultValue({"data", "ingest"}) Set<Node.Role> roles) {}
}
