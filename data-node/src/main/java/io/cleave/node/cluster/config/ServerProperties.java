package io.cleave.node.cluster.config;

import java.net.InetAddress;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Where the node listens: for HTTP on this port, and for other nodes on the same address. */
@ConfigurationProperties("server")
public record ServerProperties(
        @DefaultValue("127.0.0.1") InetAddress address,
        @DefaultValue("9200") int port) {}
