package io.cleave.engine.support.text;

import com.google.common.net.InetAddresses;
import io.cleave.engine.support.json.Options;
import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The addresses that share their first {@code bits} with one. */
public record IpNetwork(InetAddress start, int bits) {
    /** Reads {@code 10.0.0.0/8}, or one address. */
    public static IpNetwork parse(String text) {
        String[] parts = text.split("/", 2);
        InetAddress start = address(parts[0]);
        int all = start.getAddress().length * Byte.SIZE;
        return new IpNetwork(
                start,
                parts.length == 1
                        ? all
                        : Options.of("network", Map.of("prefix", parts[1])).integer("prefix", 0, 0, all));
    }

    /** It never looks a name up. */
    public static InetAddress address(@Nullable Object text) {
        return InetAddresses.forString(Conversion.IP.apply(text).toString());
    }

    public boolean holds(InetAddress address) {
        int length = start.getAddress().length;
        return address.getAddress().length == length
                && InetAddresses.toBigInteger(address)
                                .xor(InetAddresses.toBigInteger(start))
                                .bitLength()
                        <= length * Byte.SIZE - bits;
    }
}
