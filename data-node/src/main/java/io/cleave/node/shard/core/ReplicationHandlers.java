package io.cleave.node.shard.core;

import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.replication.ToReplica;
import org.springframework.stereotype.Component;

/** Hands each message between cores to the core that it names. */
@Component
final class ReplicationHandlers {
    ReplicationHandlers(Transport transport, Cores cores) {
        transport.serve(ToReplica.JOIN, (from, _) -> cores.replica(from.core()).join(from));
        transport.serve(
                ToReplica.CONFIRM, (from, _) -> cores.replica(from.core()).confirm(from));
        transport.serve(
                ToReplica.APPEND,
                (append, _) -> cores.replica(append.from().core()).append(append));
        transport.serve(
                ToReplica.INSTALL,
                (install, primary) -> cores.replica(install.from().core()).install(install, primary));
        transport.serve(
                ToReplica.PREFETCH,
                (prefetch, primary) -> cores.replica(prefetch.from().core()).prefetch(prefetch, primary));

        transport.serve(ToPrimary.GREET, (core, replica) -> cores.primary(core).greet(replica));
        transport.serve(ToPrimary.LEASE, (core, replica) -> cores.primary(core).grantLease(replica));
        transport.serve(ToPrimary.VERIFY, (core, _) -> cores.primary(core).verify());
        transport.serve(
                ToPrimary.CHANGES, (read, _) -> cores.primary(read.core()).changes(read));
        transport.serve(ToPrimary.PIN, (core, _) -> cores.primary(core).pin());
        transport.serve(
                ToPrimary.FOLLOW, (follow, _) -> cores.primary(follow.source()).follow(follow));
    }
}
