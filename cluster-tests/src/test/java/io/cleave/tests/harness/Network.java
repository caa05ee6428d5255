package io.cleave.tests.harness;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Hosts in network namespaces of their own, on one bridge. The tests and the database have addresses on the bridge. */
public final class Network {
    public static final String DATABASE = "database";

    /** No interface has this hardware address, so what is sent to it is lost without a word. */
    private static final String NOWHERE = "02:00:00:00:00:ff";

    private final String bridge =
            "cleave%05x".formatted(ThreadLocalRandom.current().nextInt(1 << 20));
    private final String subnet = freeSubnet();
    private final List<String> hosts;
    private final Set<List<String>> cuts = ConcurrentHashMap.newKeySet();

    Network(List<String> hosts) {
        this.hosts = hosts;
        ip("link add %s address 02:00:00:00:00:fe type bridge", bridge);
        ip("address add %s254/24 dev %s", subnet, bridge);
        ip("address add %s/24 dev %s", address(DATABASE), bridge);
        ip("link set %s up", bridge);
        for (String host : hosts) {
            String name = namespace(host);
            ip("netns add %s", name);
            ip("link add %s type veth peer name eth0 netns %s", name, name);
            ip("link set %s master %s up", name, bridge);
            ip("-n %s address add %s/24 dev eth0", name, address(host));
            ip("-n %s link set eth0 up", name);
            ip("-n %s link set lo up", name);
        }
    }

    /** In the range that is set aside for tests of networks. */
    private static String freeSubnet() {
        String used = Commands.run("ip", "-4", "address");
        return ThreadLocalRandom.current()
                .ints(0, 256)
                .mapToObj("198.18.%d."::formatted)
                .filter(prefix -> !used.contains(prefix))
                .findFirst()
                .orElseThrow();
    }

    String address(String host) {
        return subnet + (host.equals(DATABASE) ? 253 : hosts.indexOf(host) + 1);
    }

    /** The start of a command that runs on the host. */
    List<String> enter(String host) {
        return List.of("nsenter", "--net=/run/netns/" + namespace(host));
    }

    private String namespace(String host) {
        return bridge + "-" + hosts.indexOf(host);
    }

    /** Drops the packets that one host sends to another, or to the database. */
    public void cutOneWay(String from, String to) {
        ip("-n %s neighbour replace %s lladdr %s dev eth0 nud permanent", namespace(from), address(to), NOWHERE);
        cuts.add(List.of(from, to));
    }

    public void cut(String one, String other) {
        cutOneWay(one, other);
        if (!other.equals(DATABASE)) {
            cutOneWay(other, one);
        }
    }

    /** Every other host, and the database. */
    public List<String> peersOf(String host) {
        return Stream.concat(hosts.stream().filter(other -> !other.equals(host)), Stream.of(DATABASE))
                .toList();
    }

    /** Leaves the host only its clients. */
    public void isolate(String host) {
        peersOf(host).forEach(other -> cut(host, other));
    }

    public void heal() {
        cuts.forEach(
                cut -> ip("-n %s neighbour delete %s dev eth0", namespace(cut.getFirst()), address(cut.getLast())));
        cuts.clear();
    }

    void remove() {
        hosts.forEach(host -> ip("link delete %s", namespace(host)));
        hosts.forEach(host -> ip("netns delete %s", namespace(host)));
        ip("link delete %s", bridge);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static void ip(String arguments, Object... values) {
        Commands.run(("ip " + arguments.formatted(values)).split(" "));
    }
}
