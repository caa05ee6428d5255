package io.cleave.simulation.history;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.simulation.cluster.SimulatedCluster;
import io.cleave.simulation.cluster.SimulatedNode;
import io.cleave.simulation.machine.Host;
import io.cleave.simulation.machine.Scheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.util.IORunnable;

/** What one seed makes of a cluster. Running it throws if a promise is broken, and otherwise gives what happened. */
public final class History implements Supplier<String> {
    private static final Duration LIMIT = Duration.ofMinutes(20);
    private static final Duration RECOVERY = Duration.ofMinutes(2);
    private static final Duration POLL = Duration.ofMillis(100);
    /** A core that no topology has a record of. */
    private static final String STRANGER = "stranger.0";

    private enum Weather {
        CALM,
        /** The control plane dies, and clients must get on without it. */
        LEADERLESS,
        STORMY
    }

    private final long seed;
    private final Scheduler scheduler;
    private final StringBuilder story = new StringBuilder();
    private SimulatedCluster cluster;
    private Clients clients;
    private boolean stopping;

    public History(long seed) {
        this.seed = seed;
        scheduler = new Scheduler(seed);
    }

    @Override
    public String get() {
        try {
            scheduler.run(LIMIT, this::play);
        } catch (AssertionError broken) {
            throw new AssertionError(
                    "seed %d breaks a promise %s%nReplay it with ./cleave simulate --seed %d%n%s"
                            .formatted(seed, broken.getMessage(), seed, story),
                    broken.getCause());
        }
        return story.toString();
    }

    private void tell(String event) {
        story.append("%8d ms  %s%n".formatted(scheduler.now().toMillis(), event));
    }

    private void play(Host host) {
        Weather weather =
                scheduler.oneIn(5) ? scheduler.anyOf(List.of(Weather.CALM, Weather.LEADERLESS)) : Weather.STORMY;
        cluster = new SimulatedCluster(scheduler, scheduler.oneIn(3) ? 4 : 3);
        clients = new Clients(cluster);
        host.start(this::chronicle);
        Operator operator = new Operator(cluster, weather != Weather.LEADERLESS);
        await(
                "the nodes to join",
                () -> cluster.topology().nodes().size() == cluster.nodes().size());
        cluster.nodes()
                .forEach(node -> unchecked(() ->
                        Files.createDirectories(node.folder().resolve("cores").resolve(STRANGER))));
        operator.create();
        await(
                "the collection",
                () -> isWhole()
                        && cluster.nodes().stream()
                                .allMatch(node -> node.ask(beans -> beans.getBean(Topologies.class)
                                                .current()
                                                .named(Clients.COLLECTION)
                                        != null)));

        List<DocumentWriter> writers = Stream.generate(
                        () -> new DocumentWriter(clients, scheduler, weather != Weather.LEADERLESS))
                .limit(2)
                .toList();
        List<Runnable> reads = List.of(
                clients::get,
                clients::get,
                clients::get,
                clients::search,
                clients::search,
                clients::search,
                clients::refresh,
                clients::scroll);
        List<Thread> users = new ArrayList<>();
        writers.forEach(writer -> users.add(host.start(() -> repeat(writer::write))));
        IntStream.range(0, 2)
                .forEach(_ -> users.add(
                        host.start(() -> repeat(() -> scheduler.anyOf(reads).run()))));
        Thread operating = host.start(
                () -> IntStream.range(0, 1 + scheduler.random().nextInt(2)).forEach(_ -> {
                    pause();
                    operator.operate();
                }));
        switch (weather) {
            case CALM -> pause();
            case LEADERLESS -> doWithoutTheControlPlane();
            case STORMY -> storm();
        }
        await("the operations to end", () -> !operating.isAlive() && isWhole());
        stopping = true;
        await("the clients to be answered", () -> users.stream().noneMatch(Thread::isAlive));
        checkTheEnd();
    }

    private void chronicle() {
        for (int told = 0; ; cluster.controlPlane().awaitChange(LIMIT)) {
            for (List<TopologyChange> changes = cluster.controlPlane().changes(); told < changes.size(); told++) {
                changes.get(told)
                        .nodes()
                        .forEach(node -> tell(node.name() + (node.live() ? " is live" : " is not live")));
                changes.get(told)
                        .collections()
                        .forEach(collection -> tell(collection
                                .shards()
                                .map(shard -> "%d %s term %d on %s in sync %s"
                                        .formatted(
                                                shard.id(),
                                                shard.state(),
                                                shard.term(),
                                                shard.primary(),
                                                shard.inSync()))
                                .collect(Collectors.joining("; "))));
            }
        }
    }

    /** Most of what can go wrong does so within moments of a change to the topology, so that is when things happen. */
    private void pause() {
        cluster.controlPlane().awaitChange(scheduler.between(Duration.ofMillis(100), Duration.ofSeconds(4)));
        scheduler.sleep(scheduler.between(Duration.ofNanos(100_000), Duration.ofMillis(100)));
    }

    private void repeat(Runnable request) {
        while (!stopping) {
            request.run();
            pause();
        }
    }

    private void storm() {
        Faults faults = new Faults(cluster);
        for (int left = 1 + scheduler.random().nextInt(4); left > 0; left--) {
            IntStream.range(0, 1 + scheduler.random().nextInt(3)).forEach(_ -> pause());
            unchecked(() -> tell(faults.strike()));
        }
        await("the faults to end", faults::areOver);
    }

    private void doWithoutTheControlPlane() {
        IntStream.range(0, 1 + scheduler.random().nextInt(8)).forEach(_ -> pause());
        cluster.controlPlane().host().kill();
        tell("the control plane is killed until requests have been answered");
        DocumentWriter writer = new DocumentWriter(clients, scheduler, false);
        for (int round = 0; round < 3; round++) {
            writer.write();
            clients.get();
            clients.refresh();
            clients.search();
            pause();
        }
        cluster.controlPlane().start();
    }

    private boolean isWhole() {
        Topology topology = cluster.topology();
        DocumentCollection collection = topology.named(Clients.COLLECTION);
        return collection != null
                && cluster.controlPlane().state().operations().unfinished() == 0
                && collection.others().isEmpty()
                && cluster.nodes().stream().allMatch(node -> node.isUp() && topology.isLive(node.name()))
                && collection.owners().stream()
                        .allMatch(shard -> shard.state() == Shard.State.ACTIVE
                                && shard.inSync().equals(shard.copies())
                                && shard.copies().size()
                                        == collection.definition().replicas() + 1);
    }

    private void checkTheEnd() {
        await("the cluster to be whole", this::isWhole);
        clients.get();
        clients.refresh();
        for (int copy = 0;
                copy
                        <= cluster.topology()
                                .collection(Clients.COLLECTION)
                                .definition()
                                .replicas();
                copy++) {
            int chosen = copy;
            clients.search(shard ->
                    List.copyOf(shard.inSync()).get(chosen % shard.inSync().size()));
        }
        await(
                "each node to hold its cores, and nothing else",
                () -> cluster.nodes().stream().allMatch(this::holdsOnlyItsCores));
        tell("ends with " + clients.registers.stream().map(Register::latest).toList());
    }

    /** Each core has its state, one index and one log. */
    private boolean holdsOnlyItsCores(SimulatedNode node) {
        Set<String> expected = new TreeSet<>(Set.of(STRANGER));
        cluster.topology()
                .collection(Clients.COLLECTION)
                .shards()
                .filter(shard -> shard.copies().contains(node.name()))
                .forEach(shard -> expected.add(Clients.COLLECTION + "." + shard.id()));
        Path cores = node.folder().resolve("cores");
        return namesIn(cores).equals(expected)
                && expected.stream()
                        .allMatch(core -> core.equals(STRANGER)
                                || namesIn(cores.resolve(core)).size() == 3);
    }

    private static Set<String> namesIn(Path folder) {
        Set<String> names = new TreeSet<>();
        unchecked(() -> DurableFiles.list(folder)
                .forEach(child -> names.add(child.getFileName().toString())));
        return names;
    }

    private void await(String what, BooleanSupplier condition) {
        for (Duration end = scheduler.now().plus(RECOVERY); !condition.getAsBoolean(); scheduler.sleep(POLL)) {
            if (scheduler.now().compareTo(end) > 0) {
                throw new AssertionError("waited in vain for " + what);
            }
        }
    }

    private static void unchecked(IORunnable work) {
        try {
            work.run();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
