package io.cleave.node.coordination.access;

import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Identity;
import io.cleave.model.access.Privilege;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.topology.Topologies;
import org.springframework.stereotype.Component;

/** The node's authenticator, and the check of a route's privilege. */
@Component
public final class Gate {
    private final Authenticator authenticator;

    public Gate(NodeProperties properties, Topologies topologies) {
        authenticator = new Authenticator(
                properties.password(), properties.clusterSecret(), topologies::current, System::currentTimeMillis);
    }

    public Authenticator authenticator() {
        return authenticator;
    }

    /** The caller of a route, unless the identity lacks its privilege. */
    public Caller admit(Identity identity, Privilege privilege, Privilege onNames) {
        Caller caller = new Caller(identity, onNames, authenticator);
        caller.require(privilege);
        return caller;
    }
}
