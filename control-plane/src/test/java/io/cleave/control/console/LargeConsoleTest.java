package io.cleave.control.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.control.ControlPlane;
import io.cleave.control.Fixtures;
import io.cleave.control.leader.Leader;
import io.cleave.control.state.Draft;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console of 500 nodes and 5,000 collections stays small, and shows the trouble first. It prints its times. */
@Tag("long")
class LargeConsoleTest {
    private static final int NODES = 500;
    private static final int COLLECTIONS = 5000;
    private static final String LOST = "node-377";

    private static String node(int number) {
        return "node-" + number % NODES;
    }

    private static Draft fill(Draft draft, int openPort) {
        for (int number = 0; number < NODES; number++) {
            draft.put(new Node(
                    node(number),
                    "folder" + number,
                    "127.0.0.1",
                    number + 1,
                    openPort,
                    "z" + number % 3,
                    Map.of(),
                    !node(number).equals(LOST)));
        }
        for (int number = 0; number < COLLECTIONS; number++) {
            List<Placement> layout = new ArrayList<>();
            for (HashRange range : HashRange.ALL.split(4)) {
                int first = number * 8 + layout.size() * 2;
                layout.add(new Placement(range, List.of(node(first), node(first + 1))));
            }
            String name = "tenant-%04d".formatted(number);
            draft.put(DocumentCollection.create(name, name, Fixtures.definition(1, Map.of()), layout)
                    .withEachShard(shard -> shard.withState(Shard.State.ACTIVE).withInSync(shard.copies())));
        }
        return draft;
    }

    @Test
    void pagesStaySmall(@TempDir Path folder) {
        try (ControlPlane api = new ControlPlane(folder, "").awaitReady()) {
            api.bean(Leader.class)
                    .activeLeader()
                    .decide(draft -> fill(draft, api.request("/").build().uri().getPort()));

            String overview = api.send(api.asAdmin("/")).text();
            assertThat(overview).contains(LOST + " is down", "10 of 500 nodes are shown", "1–25 of 5,000");
            assertThat(overview.split("1 missing", -1)).hasSize(Grids.ROWS + 1);
            for (String path : List.of(
                    "/", "/?node=zone:z1", "/?collection=tenant-49*", "/collections", "/nodes", "/rebalance/reshard")) {
                long[] millis = LongStream.range(0, 7)
                        .map(_ -> {
                            long start = System.nanoTime();
                            ControlPlane.Reply page = api.send(api.asAdmin(path));
                            assertThat(page.status()).isEqualTo(200);
                            assertThat(page.text().length()).isLessThan(150_000);
                            return Duration.ofNanos(System.nanoTime() - start).toMillis();
                        })
                        .sorted()
                        .toArray();
                System.out.printf("%s: median %d ms%n", path, millis[3]);
            }
        }
    }
}
