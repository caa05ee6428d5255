package io.cleave.tests.chaos;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.IsolatedCluster;
import io.cleave.tests.harness.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Inflicts random faults, which overlap until all are healed together. */
final class Faults {
    private enum Kind {
        KILL(4, false),
        STOP(1, false),
        FREEZE(8, false),
        DATABASE_OUTAGE(3, false),
        POWER_LOSS(3, true),
        POWER_LOSS_EVERYWHERE(1, true),
        ISOLATION(6, true),
        ONE_WAY_ISOLATION(4, true),
        PARTITION(6, true),
        ONE_WAY_PARTITION(6, true);

        final int weight;
        final boolean needsHosts;

        Kind(int weight, boolean needsHosts) {
            this.weight = weight;
            this.needsHosts = needsHosts;
        }
    }

    private final Cluster cluster;
    private final String database;
    private final Random random;
    private final List<Kind> kinds;
    private final Set<String> frozen = new HashSet<>();
    /** By process, when it was last found ready after a death; far ahead while it is down. */
    private final Map<String, Long> backAt = new ConcurrentHashMap<>();

    private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);

    Faults(Cluster cluster, String database, long seed) {
        this.cluster = cluster;
        this.database = database;
        this.random = new Random(seed);
        this.kinds = Stream.of(Kind.values())
                .filter(kind -> !kind.needsHosts || cluster instanceof IsolatedCluster)
                .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
                .toList();
    }

    boolean wasDownSince(String process, long nanos) {
        return backAt.getOrDefault(process, Long.MIN_VALUE) >= nanos;
    }

    int count() {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    @Override
    public String toString() {
        return "%d faults %s".formatted(count(), counts).toLowerCase(Locale.ROOT);
    }

    /** Two to five faults, some back to back, and some left for longer than the cluster takes to act on them. */
    void inflictRound(Consumer<String> log) {
        List<String> unharmed = new ArrayList<>(cluster.processes());
        for (int left = 2 + random.nextInt(4); left > 0 && !unharmed.isEmpty(); left--) {
            Kind kind = pick(kinds);
            List<String> nodes =
                    unharmed.stream().filter(cluster.nodeNames()::contains).toList();
            boolean onNode = kind == Kind.POWER_LOSS || random.nextInt(2) == 0;
            String victim = onNode && !nodes.isEmpty() ? pick(nodes) : pick(unharmed);
            if (kind != Kind.POWER_LOSS || nodes.contains(victim)) {
                log.accept(
                        kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + inflict(kind, victim, unharmed));
                counts.merge(kind, 1, Integer::sum);
                LockSupport.parkNanos(Duration.ofMillis(pick(List.of(0, 300, 1000, 2000, 6000, 9000)))
                        .toNanos());
            }
        }
    }

    /** Returns whom it hit. */
    private String inflict(Kind kind, String victim, List<String> unharmed) {
        return switch (kind) {
            case KILL -> end(List.of(victim), unharmed, () -> cluster.kill(victim));
            case STOP -> end(List.of(victim), unharmed, () -> cluster.stop(victim));
            case POWER_LOSS -> end(List.of(victim), unharmed, () -> hosts().losePower(victim));
            case POWER_LOSS_EVERYWHERE ->
                end(
                        cluster.nodeNames(),
                        unharmed,
                        () -> hosts().losePower(cluster.nodeNames().toArray(String[]::new)));
            case FREEZE -> {
                cluster.freeze(victim);
                frozen.add(victim);
                unharmed.remove(victim);
                yield victim;
            }
            case DATABASE_OUTAGE -> {
                Postgres.takeDown(database);
                yield "";
            }
            case ISOLATION -> {
                hosts().network().isolate(victim);
                yield victim;
            }
            case ONE_WAY_ISOLATION -> {
                hosts().network()
                        .peersOf(victim)
                        .forEach(peer -> hosts().network().cutOneWay(victim, peer));
                yield victim;
            }
            case PARTITION, ONE_WAY_PARTITION -> {
                boolean isNode = cluster.nodeNames().contains(victim);
                String peer = pick(hosts().network().peersOf(victim).stream()
                        .filter(other -> !(isNode && other.equals(Network.DATABASE)))
                        .toList());
                if (kind == Kind.PARTITION) {
                    hosts().network().cut(victim, peer);
                } else {
                    hosts().network().cutOneWay(victim, peer);
                }
                yield victim + " to " + peer;
            }
        };
    }

    private String end(List<String> victims, List<String> unharmed, Runnable death) {
        victims.forEach(victim -> backAt.put(victim, Long.MAX_VALUE));
        unharmed.removeAll(victims);
        frozen.removeAll(victims);
        death.run();
        return String.join(", ", victims);
    }

    /** Returns once every process is ready. */
    void heal() {
        frozen.forEach(cluster::thaw);
        frozen.clear();
        Postgres.bringBack(database);
        if (cluster instanceof IsolatedCluster isolated) {
            isolated.network().heal();
        }
        cluster.up();
        long now = System.nanoTime();
        backAt.replaceAll((_, at) -> Math.min(at, now));
    }

    private IsolatedCluster hosts() {
        return (IsolatedCluster) cluster;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
