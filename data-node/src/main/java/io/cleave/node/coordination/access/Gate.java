package io.cleave.node.coordination.access;

import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.util.DefaultResourceRetriever;
import io.cleave.model.access.Audit;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Identity;
import io.cleave.model.access.OpenIdProvider;
import io.cleave.model.access.OpenIdProvider.Fetcher;
import io.cleave.model.access.OpenIdSettings;
import io.cleave.model.access.Privilege;
import io.cleave.model.access.Rights;
import io.cleave.model.access.Role;
import io.cleave.model.access.User;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.topology.Topologies;
import java.net.URI;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The node's authenticator, and the check of a route's privilege. */
@Component
public final class Gate {
    private final Authenticator authenticator;
    private final UserRates rates = new UserRates();
    private final Audit audit = new Audit(LoggerFactory.getLogger(Audit.LOGGER)::info, System::currentTimeMillis);

    public Gate(NodeProperties properties, Environment environment, Topologies topologies) {
        OpenIdProvider provider = new OpenIdProvider(
                OpenIdSettings.read(environment::getProperty),
                url -> new DefaultResourceRetriever(Fetcher.TIMEOUT_MILLIS, Fetcher.TIMEOUT_MILLIS, Fetcher.MAX_BYTES)
                        .retrieveResource(URI.create(url).toURL())
                        .getContent(),
                LoggerFactory.getLogger(OpenIdProvider.class)::warn);
        authenticator = new Authenticator(
                properties.password(),
                properties.clusterSecret(),
                provider,
                topologies::current,
                System::currentTimeMillis);
    }

    public Audit audit() {
        return audit;
    }

    public UserRates rates() {
        return rates;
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

    /** The caller of work that the cluster does by itself, on an administrator's earlier order. */
    public Caller asCluster() {
        return new Caller(
                new Identity(
                        User.ADMIN,
                        null,
                        new Rights(List.of(requireNonNull(Role.BUILT_IN.get("superuser"))), List.of())),
                Privilege.ADMINISTER,
                authenticator);
    }
}
