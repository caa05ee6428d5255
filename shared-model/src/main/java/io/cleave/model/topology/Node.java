package io.cleave.model.topology;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A data node.
 *
 * @param folderId made when the node's folder was, so that two processes with one name are told apart
 * @param live whether the control plane has heard from the node lately
 */
public record Node(
        String name,
        String folderId,
        String host,
        int httpPort,
        int transportPort,
        String zone,
        Map<String, String> attributes,
        boolean live) {
    public Node {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    public Node withLive(boolean live) {
        return new Node(name, folderId, host, httpPort, transportPort, zone, attributes, live);
    }
}
