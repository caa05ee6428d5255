package io.cleave.node.shard.following;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.support.json.Json;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LogLeaseTest {
    private static final long GIGABYTE = 1L << 30;
    private static final long NOTHING = Long.MAX_VALUE;

    private static Topology leasing(Duration left) {
        Topology empty = Topology.founding("cluster");
        LogLease lease =
                new LogLease(LogLease.FORMAT, "books", System.currentTimeMillis() + left.toMillis(), Map.of(0, 7L));
        return empty.apply(new TopologyChange(
                empty.version() + 1,
                empty.hash(),
                "next",
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                Map.of(LogLease.ENTRIES.key("books/follower"), Json.objectOf(lease)),
                List.of()));
    }

    @Test
    void aLogIsKeptFromWhereTheFollowerWouldGoOn() {
        Topology topology = leasing(LogLease.LIFE);
        assertThat(LogLease.neededAfter(topology, new CoreId("books", 0), GIGABYTE, 4 * GIGABYTE))
                .isEqualTo(7);
        assertThat(LogLease.neededAfter(topology, new CoreId("books", 1), 0, GIGABYTE))
                .isZero();
        assertThat(LogLease.neededAfter(topology, new CoreId("other", 0), 0, GIGABYTE))
                .isEqualTo(NOTHING);
    }

    @Test
    void aFollowerThatStaysAwayCannotFillTheDisk() {
        CoreId core = new CoreId("books", 0);
        assertThat(LogLease.neededAfter(leasing(LogLease.LIFE), core, GIGABYTE + 1, 100 * GIGABYTE))
                .isEqualTo(NOTHING);
        assertThat(LogLease.neededAfter(leasing(LogLease.LIFE), core, 101, 400)).isEqualTo(NOTHING);
        assertThat(LogLease.neededAfter(leasing(Duration.ofMinutes(-1)), core, 0, GIGABYTE))
                .isEqualTo(NOTHING);
    }
}
