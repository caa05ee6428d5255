package io.cleave.node.coordination.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Transport;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CatalogTest {
    private static final Duration LAG = Duration.ofSeconds(10);

    private static <T> T fake(Class<T> type, InvocationHandler calls) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
    }

    @ParameterizedTest
    @EnumSource(names = {"CONCURRENT_EDIT", "RESOURCE_ALREADY_EXISTS", "INDEX_NOT_FOUND"})
    void anOvertakenEditIsPlannedAgainThoughTheNewerTopologyIsSlowToCome(ErrorCode refusal) {
        Topology newer = Topology.founding("cluster");
        AtomicReference<Topology> current = new AtomicReference<>(Topology.NONE);
        Topologies topologies = fake(Topologies.class, (_, method, arguments) -> {
            if (method.getName().equals("await") && ((Duration) arguments[1]).compareTo(LAG) >= 0) {
                current.set(newer);
            }
            return current.get();
        });
        ControlPlane controlPlane = fake(ControlPlane.class, (_, _, _) -> {
            if (!current.get().equals(newer)) {
                throw new CleaveException(refusal, "another came first");
            }
            return newer;
        });
        List<Topology> plannedOn = new ArrayList<>();

        new Catalog(topologies, controlPlane, fake(Transport.class, (_, _, _) -> null), null)
                .commit(
                        topology -> {
                            plannedOn.add(topology);
                            return List.of(new Edit.RemoveEntry("template/logs"));
                        },
                        Deadline.after(Duration.ofSeconds(30)));

        assertThat(plannedOn).containsExactly(Topology.NONE, newer);
    }
}
