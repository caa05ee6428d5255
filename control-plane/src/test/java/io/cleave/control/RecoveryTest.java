package io.cleave.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Topology;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A control plane on PostgreSQL, through outages, takeovers and a restore. */
class RecoveryTest {
    private static final ConditionFactory EVENTUALLY = await().atMost(Duration.ofMinutes(1));

    private final String url = Postgres.newDatabase();

    @Test
    void anOperationOutlivesAnOutageAndItsControlPlane(@TempDir Path folder) {
        Postgres.takeDown(url);
        try (ControlPlane first = new ControlPlane(folder.resolve("first"), url)) {
            assertThat(first.admin("action=LIST").status()).isEqualTo(503);
            Postgres.bringBack(url);
            try (LiveNodes nodes = new LiveNodes(first.awaitReady(), 3);
                    ControlPlane standby = new ControlPlane(folder.resolve("standby"), url)) {
                nodes.create("books", 2, 1);
                nodes.stall(true);
                first.admin("action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=books&num_shards=3&async=job");
                EVENTUALLY.until(standby::isReady);
                assertThat(standby.leads()).isFalse();
                assertThat(standby.admin("action=LIST").text()).contains("books");
                assertThat(standby.send(standby.request("/admin/collections?action=LIST"))
                                .status())
                        .isEqualTo(401);

                Postgres.takeDown(url);
                assertThat(first.edit(new Edit.PutEntry("lost", Map.of())).text())
                        .contains("CONTROL_PLANE_UNAVAILABLE");
                Postgres.bringBack(url);
                EVENTUALLY.until(() -> first.leads() || standby.leads());

                first.close();
                nodes.connectTo(standby.awaitReady());
                nodes.stall(false);
                EVENTUALLY.until(() -> standby.admin("action=REQUESTSTATUS&requestid=job")
                        .json()
                        .at("/status/state")
                        .asString()
                        .equals("completed"));
                assertThat(standby.topology().named("books").shards()).hasSize(3);
                assertThat(standby.topology().entries()).doesNotContainKey("lost");
            }
        }
    }

    @Test
    void aNodeThatIsAheadOfTheDatabaseStopsAllChange(@TempDir Path folder) {
        try (ControlPlane restored = new ControlPlane(folder, url).awaitReady()) {
            assertThat(restored.edit(new Edit.PutEntry("before", Map.of())).status())
                    .isEqualTo(200);
            Topology known = restored.topology();

            assertThat(restored.asNode(
                                    ControlProtocol.WATCH_PATH,
                                    new Watch(known.clusterId(), known.version() + 5, "newer"))
                            .text())
                    .contains("not an ancestor");

            assertThat(restored.edit(new Edit.PutEntry("after", Map.of())).text())
                    .contains("CONTROL_PLANE_UNAVAILABLE", "as after a restore");
            assertThat(restored.topology()).isEqualTo(known);
        }
    }
}
