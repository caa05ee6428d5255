package io.cleave.node.coordination.ingest;

import static java.util.Map.entry;

import com.google.common.collect.BiMap;
import com.google.common.collect.ImmutableBiMap;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.text.Conversion;
import io.cleave.engine.support.text.IpNetwork;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Processors for flows between two addresses. */
final class NetworkProcessors {
    private static final int ICMP = 1;
    private static final int ICMP_V6 = 58;
    private static final Set<Integer> WITH_PORTS = Set.of(6, 17, 132);
    private static final Map<String, Integer> PROTOCOLS = Map.ofEntries(
            entry("icmp", ICMP),
            entry("igmp", 2),
            entry("tcp", 6),
            entry("udp", 17),
            entry("gre", 47),
            entry("ipv6-icmp", ICMP_V6),
            entry("icmpv6", ICMP_V6),
            entry("eigrp", 88),
            entry("ospf", 89),
            entry("pim", 103),
            entry("sctp", 132));

    /** The types of ICMP requests, with those of their replies. */
    private static final Map<Integer, BiMap<Integer, Integer>> REPLIES = Map.of(
            ICMP,
            ImmutableBiMap.of(8, 0, 13, 14, 15, 16, 10, 9, 17, 18),
            ICMP_V6,
            ImmutableBiMap.of(128, 129, 130, 131, 133, 134, 135, 136, 139, 140, 144, 145));

    private NetworkProcessors() {}

    private static FieldPath path(Options options, String key, String usual) {
        return FieldPath.of(options.string(key, usual));
    }

    private static int number(Event event, FieldPath path) {
        return event.hasValue(path) ? (Integer) Conversion.INTEGER.apply(event.get(path)) : 0;
    }

    /** Sets the target, if the document has both addresses and the work gives a value. */
    private static Processor ofFlow(Options options, String usualTarget, Flow work) {
        FieldPath source = path(options, "source_ip", "source.ip");
        FieldPath destination = path(options, "destination_ip", "destination.ip");
        FieldPath target = path(options, "target_field", usualTarget);
        boolean ignoresMissing = options.flag("ignore_missing", true);
        return event -> {
            String value = event.hasValue(source) && event.hasValue(destination)
                    ? work.of(event, IpNetwork.address(event.get(source)), IpNetwork.address(event.get(destination)))
                    : null;
            if (value != null) {
                event.set(target, value);
            } else if (!ignoresMissing) {
                throw Options.illegal("the document lacks a field that [%s] is made from".formatted(target));
            }
        };
    }

    @FunctionalInterface
    private interface Flow {
        @Nullable
        String of(Event event, InetAddress source, InetAddress destination);
    }

    /** Version 1 of the Community ID, a hash that is the same in both directions of a flow. */
    static Processor communityId(Options options) {
        FieldPath sourcePort = path(options, "source_port", "source.port");
        FieldPath destinationPort = path(options, "destination_port", "destination.port");
        FieldPath protocolNumber = path(options, "iana_number", "network.iana_number");
        FieldPath transport = path(options, "transport", "network.transport");
        FieldPath icmpType = path(options, "icmp_type", "icmp.type");
        FieldPath icmpCode = path(options, "icmp_code", "icmp.code");
        int seed = options.integer("seed", 0, 0, 65_535);
        return ofFlow(options, "network.community_id", (event, source, destination) -> {
            if (!event.hasValue(protocolNumber) && !event.hasValue(transport)) {
                return null;
            }
            String name = String.valueOf(event.get(event.hasValue(protocolNumber) ? protocolNumber : transport))
                    .toLowerCase(Locale.ROOT);
            int protocol = PROTOCOLS.containsKey(name) ? PROTOCOLS.get(name) : (Integer) Conversion.INTEGER.apply(name);
            BiMap<Integer, Integer> replies = REPLIES.get(protocol);
            int from = number(event, replies == null ? sourcePort : icmpType);
            Integer counterpart = replies == null
                    ? null
                    : replies.getOrDefault(from, replies.inverse().get(from));
            int to = counterpart != null ? counterpart : number(event, replies == null ? destinationPort : icmpCode);
            if (WITH_PORTS.contains(protocol) && (from | to) >>> Short.SIZE != 0) {
                throw Options.illegal("invalid source port [%d] or destination port [%d]".formatted(from, to));
            }
            int order = Arrays.compareUnsigned(source.getAddress(), destination.getAddress());
            boolean swaps = (replies == null || counterpart != null) && (order > 0 || (order == 0 && from > to));
            ByteBuffer flow = ByteBuffer.allocate(40)
                    .putShort((short) seed)
                    .put((swaps ? destination : source).getAddress())
                    .put((swaps ? source : destination).getAddress())
                    .put((byte) protocol)
                    .put((byte) 0);
            if (replies != null || WITH_PORTS.contains(protocol)) {
                flow.putShort((short) (swaps ? to : from)).putShort((short) (swaps ? from : to));
            }
            return "1:"
                    + Base64.getEncoder()
                            .encodeToString(Fingerprint.function("sha-1")
                                    .hashBytes(flow.flip())
                                    .asBytes());
        });
    }

    static Processor direction(Options options) {
        FieldPath listed = options.has("internal_networks_field")
                ? FieldPath.of(options.requiredString("internal_networks_field"))
                : null;
        Function<Event, @Nullable Object> networks =
                listed == null ? Snippet.value(options.required("internal_networks")) : event -> event.get(listed);
        return ofFlow(options, "network.direction", (event, source, destination) -> {
            if (listed != null && !event.hasValue(listed)) {
                return null;
            }
            List<Object> internal = Options.asList(networks.apply(event));
            boolean arrivesInside = internal.stream().anyMatch(network -> holds(network.toString(), destination));
            return internal.stream().anyMatch(network -> holds(network.toString(), source))
                    ? (arrivesInside ? "internal" : "outbound")
                    : (arrivesInside ? "inbound" : "external");
        });
    }

    private static boolean holds(String network, InetAddress address) {
        return switch (network) {
            case "loopback" -> address.isLoopbackAddress();
            case "unspecified" -> address.isAnyLocalAddress();
            case "multicast" -> address.isMulticastAddress();
            case "link_local_unicast" -> address.isLinkLocalAddress();
            case "link_local_multicast" -> address.isMCLinkLocal();
            case "interface_local_multicast" -> address.isMCNodeLocal();
            case "private" ->
                address instanceof Inet4Address ? address.isSiteLocalAddress() : holds("fd00::/8", address);
            case "unicast", "global_unicast" ->
                Stream.of("loopback", "unspecified", "multicast", "link_local_unicast", "255.255.255.255")
                        .noneMatch(other -> holds(other, address));
            case "public" -> holds("unicast", address) && !holds("private", address);
            default -> IpNetwork.parse(network).holds(address);
        };
    }
}
