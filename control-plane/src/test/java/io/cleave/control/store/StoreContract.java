package io.cleave.control.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.ControlPlane;
import io.cleave.control.Fixtures;
import io.cleave.control.leader.Leader;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.AllocationStrategy;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.control.state.ClusterState;
import io.cleave.control.state.Commit;
import io.cleave.control.state.Draft;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the store must do on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreContract {
    Path folder;
    ControlPlane application;
    Store store;
    long epoch;
    ClusterState state;

    abstract String databaseUrl();

    @BeforeAll
    void start(@TempDir Path folder) {
        this.folder = folder;
        application = new ControlPlane(folder, databaseUrl()).awaitReady();
        // The tests take the leader's place.
        application.bean(Leader.class).stop();
        store = application.bean(Store.class);
    }

    @AfterAll
    void stop() {
        application.close();
    }

    @BeforeEach
    void takeOver() {
        Store.Takeover takeover = store.takeOver("").orElseThrow();
        epoch = takeover.epoch();
        state = takeover.state();
    }

    void commit(Consumer<Draft> decision) {
        Draft draft = new Draft(state, Instant.now());
        decision.accept(draft);
        Commit commit = draft.finish();
        store.write(epoch, commit);
        state = commit.state();
    }

    static DocumentCollection collection(String name, int shards) {
        return Fixtures.collection(
                name, Map.of("index.refresh_interval", "1s"), Collections.nCopies(shards, List.of("a", "b")));
    }

    @Test
    void readsBackWhatWasWritten() {
        DocumentCollection books = collection("bücher", 2);
        Task task = Task.queued("first", books, new Goal.Shards(4, 1L << 30, AllocationStrategy.AZ_AWARE));
        commit(draft -> {
            List.of("a", "b", "c").forEach(name -> draft.put(Fixtures.node(name, "zone")));
            draft.put(books);
            draft.put(collection("doomed", 1));
            draft.putEntry("template/logs", Map.of("patterns", List.of("logs-*"), "priority", 3));
            draft.putEntry("template/old", Map.of());
            draft.submit("first", "AUTO_SHARD", null, List.of(task));
            draft.submit("second", "AUTO_SHARD", "it grew", List.of(Task.queued("second", books, task.goal())));
        });
        commit(draft -> {
            draft.removeNode("c");
            draft.deleteCollection("doomed");
            draft.removeEntry("template/old");
            draft.put(task.at(new Progress.Resharding(ReshardStep.CUT_OVER)));
        });
        ClusterState written = state;

        takeOver();

        assertThat(state.topology()).isEqualTo(written.topology());
        assertThat(state.topology().deletedCollectionIds()).contains("doomed");
        assertThat(state.operations().queue(books.id()))
                .hasSize(2)
                .isEqualTo(written.operations().queue(books.id()));
        assertThat(state.operations().newestFirst().toList())
                .isEqualTo(written.operations().newestFirst().toList());
    }

    @Test
    void refusesAWriteFromAnEarlierEpoch() {
        Topology before = state.topology();
        assertThat(store.takeOver("")).isPresent();

        assertThatThrownBy(() -> commit(draft -> draft.putEntry("late", Map.of())))
                .hasMessageContaining("taken the lease");

        takeOver();
        assertThat(state.topology()).isEqualTo(before);
    }

    @Test
    void refusesAWriteOnTopOfAnEarlierStateOfItsOwnEpoch() {
        commit(draft -> draft.putEntry("lost", Map.of()));
        sql().update("update lease set commits = commits - 1");

        assertThatThrownBy(() -> commit(draft -> draft.putEntry("next", Map.of())))
                .hasMessageContaining("restored");
    }

    @Test
    void keepsEveryHashButOnlyTheLatestBodies() {
        Map<Long, String> hashes = new HashMap<>();
        for (int count = 0; count < 50; count++) {
            Map<String, Object> value = Map.of("count", count);
            commit(draft -> draft.putEntry("counter", value));
            hashes.put(state.topology().version(), state.topology().hash());
        }

        hashes.forEach((version, hash) -> assertThat(store.hashOf(version)).contains(hash));
        assertThat(store.hashOf(state.topology().version() + 1)).isEmpty();
        assertThat(sql().queryForObject("select count(body) from journal", Integer.class))
                .isEqualTo(32);
    }

    @Test
    void journalsOnlyWhatChanged() {
        commit(draft -> IntStream.range(0, 100).forEach(index -> draft.put(collection("many-" + index, 1))));
        commit(draft -> draft.put(collection("many-7", 2)));

        assertThat(store.takeOver("").orElseThrow().changes().getLast().collections())
                .containsExactly(collection("many-7", 2));
    }

    JdbcTemplate sql() {
        return new JdbcTemplate(application.bean(DataSource.class));
    }
}
