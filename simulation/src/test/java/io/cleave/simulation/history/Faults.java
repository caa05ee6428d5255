package io.cleave.simulation.history;

import io.cleave.model.topology.Shard;
import io.cleave.simulation.cluster.SimulatedCluster;
import io.cleave.simulation.cluster.SimulatedControlPlane;
import io.cleave.simulation.cluster.SimulatedNode;
import io.cleave.simulation.machine.Host;
import io.cleave.simulation.machine.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Harms the cluster for a while, and mends it. */
final class Faults {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofSeconds(15);

    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private int lasting;

    Faults(SimulatedCluster cluster) {
        this.cluster = cluster;
        scheduler = cluster.scheduler();
    }

    boolean areOver() {
        return lasting == 0;
    }

    /** Returns at once, and says what it did. */
    String strike() throws IOException {
        SimulatedNode node = victim();
        List<String> others = Stream.concat(
                        cluster.nodes().stream().map(SimulatedNode::name), Stream.of(SimulatedControlPlane.NAME))
                .filter(name -> !name.equals(node.name()))
                .toList();
        return switch (scheduler.random().nextInt(9)) {
            case 0 -> crash(List.of(node), false);
            case 1, 2 -> crash(List.of(node), true);
            case 3 ->
                crash(cluster.nodes().stream().filter(_ -> !scheduler.oneIn(4)).toList(), true);
            case 4 -> pause(scheduler.oneIn(5) ? cluster.controlPlane().host() : node.host());
            case 5 -> cut(node.name(), others, true);
            case 6 -> cut(node.name(), List.of(scheduler.anyOf(others)), scheduler.oneIn(2));
            case 7 ->
                lasts("messages are lost, late and repeated", cluster.network().beLossy());
            default -> killControlPlane();
        };
    }

    /** Mostly one that leads a shard. */
    private SimulatedNode victim() {
        List<Shard> shards =
                cluster.topology().collection(Clients.COLLECTION).shards().toList();
        return scheduler.oneIn(3)
                ? scheduler.anyOf(cluster.nodes())
                : cluster.node(scheduler.anyOf(shards).primary());
    }

    private String crash(List<SimulatedNode> nodes, boolean losesPower) throws IOException {
        List<String> told = new ArrayList<>();
        for (SimulatedNode node : nodes) {
            if (!node.host().isDead()) {
                if (losesPower) {
                    node.losePower();
                } else {
                    node.host().kill();
                }
                told.add(lasts(node.name() + (losesPower ? " loses power" : " is killed"), node::start));
            }
        }
        return String.join(", ", told);
    }

    private String killControlPlane() {
        if (cluster.controlPlane().host().isDead()) {
            return "nothing";
        }
        cluster.controlPlane().host().kill();
        return lasts("the control plane is killed", cluster.controlPlane()::start);
    }

    private String pause(Host host) {
        host.pause();
        return lasts(host.name() + " is paused", host::resume);
    }

    private String cut(String node, List<String> others, boolean bothWays) {
        List<Runnable> mends = new ArrayList<>();
        for (String other : others) {
            mends.add(cluster.network().cut(node, other));
            if (bothWays) {
                mends.add(cluster.network().cut(other, node));
            }
        }
        return lasts(
                "%s is cut from %s%s".formatted(node, others, bothWays ? "" : ", one way"),
                () -> mends.forEach(Runnable::run));
    }

    /** Half of them outlast the control plane's patience with a silent node. */
    private String lasts(String fault, Runnable mend) {
        Duration time = scheduler.between(scheduler.oneIn(2) ? SHORTEST : LONGEST.dividedBy(3), LONGEST);
        lasting++;
        scheduler.after(time, () -> {
            mend.run();
            lasting--;
        });
        return "%s for %d ms".formatted(fault, time.toMillis());
    }
}
