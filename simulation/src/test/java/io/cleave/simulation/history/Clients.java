package io.cleave.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.shard.serving.Readers;
import io.cleave.node.storage.document.Found;
import io.cleave.simulation.cluster.Scans;
import io.cleave.simulation.cluster.SimulatedCluster;
import io.cleave.simulation.cluster.SimulatedNode;
import io.cleave.simulation.cluster.SimulatedPipelines;
import io.cleave.simulation.machine.Scheduler;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.lucene.index.DirectoryReader;
import org.springframework.beans.factory.BeanFactory;

/** Sends requests through any node that is up. None may fail, unless that node dies. */
final class Clients {
    static final String COLLECTION = "books";

    /** Longer than all the faults of a history last together. */
    private static final Duration PATIENCE = Duration.ofMinutes(4);

    final List<Register> registers = new ArrayList<>();
    private final SimulatedCluster cluster;
    private final Scheduler scheduler;

    Clients(SimulatedCluster cluster) {
        this.cluster = cluster;
        scheduler = cluster.scheduler();
    }

    Register newRegister() {
        String id = "book-" + registers.size();
        return follow(new Register(id, id.hashCode() % 2 == 0 ? Register.TENANT : null));
    }

    /** Has every later read check this document. */
    Register follow(Register register) {
        registers.add(register);
        return register;
    }

    /** Empty if the node died. */
    <T> Optional<T> ask(BiFunction<BeanFactory, Deadline, T> request) {
        SimulatedNode node = scheduler.anyOf(cluster.nodes());
        while (!node.isUp()) {
            scheduler.sleep(Duration.ofMillis(50));
            node = scheduler.anyOf(cluster.nodes());
        }
        try {
            return Optional.of(node.ask(beans -> request.apply(beans, Deadline.after(PATIENCE))));
        } catch (SimulatedNode.Died _) {
            return Optional.empty();
        }
    }

    void get() {
        List<Register> wanted = List.copyOf(registers);
        List<Consumer<String>> checks = wanted.stream().map(Register::getting).toList();
        List<Key> keys = wanted.stream()
                .map(register -> Key.of(register.id, register.routing()))
                .toList();
        ask((node, deadline) -> node.getBean(Documents.class).get(COLLECTION, keys, deadline))
                .ifPresent(results -> {
                    for (int index = 0; index < keys.size(); index++) {
                        Found found = results.get(index).orThrow();
                        checks.get(index)
                                .accept(
                                        found == null
                                                ? null
                                                : SimulatedPipelines.unmarked(
                                                        found.document().source()));
                    }
                });
    }

    void refresh() {
        List<Runnable> done = registers.stream().map(Register::refreshing).toList();
        boolean flush = scheduler.oneIn(3);
        ask((node, deadline) -> {
                    Documents documents = node.getBean(Documents.class);
                    if (flush) {
                        documents.flush(COLLECTION, deadline);
                    } else {
                        documents.refresh(COLLECTION, deadline);
                    }
                    return true;
                })
                .ifPresent(_ -> done.forEach(Runnable::run));
    }

    void search() {
        search(shard -> scheduler.anyOf(shard.inSync()));
    }

    void search(Function<Shard, String> copy) {
        Map<String, Consumer<String>> checks = new LinkedHashMap<>();
        registers.forEach(register -> checks.put(register.id, register.searching()));
        ask((node, deadline) -> Scans.of(node, COLLECTION, copy, deadline)).ifPresent(rows -> {
            assertThat(rows.stream().map(Scans.Row::id))
                    .as("the hits of a search")
                    .doesNotHaveDuplicates();
            Map<String, String> seen = rows.stream().collect(Collectors.toMap(Scans.Row::id, Scans.Row::source));
            checks.forEach((id, check) -> check.accept(seen.get(id)));
        });
    }

    /** Holds a reader as a scroll does, whatever becomes of its core. */
    void scroll() {
        ask((node, _) -> {
            DocumentCollection collection =
                    node.getBean(Topologies.class).current().collection(COLLECTION);
            DirectoryReader reader;
            try {
                reader = node.getBean(Readers.class).acquire(collection.coreOf(scheduler.anyOf(collection.owners())));
            } catch (CleaveException _) {
                return false;
            }
            try (Closeable _ = reader::decRef) {
                List<Scans.Row> first = Scans.rowsOf(reader);
                scheduler.sleep(scheduler.between(Duration.ofMillis(100), Duration.ofSeconds(3)));
                assertThat(Scans.rowsOf(reader)).as("a held reader").isEqualTo(first);
                return true;
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }
}
