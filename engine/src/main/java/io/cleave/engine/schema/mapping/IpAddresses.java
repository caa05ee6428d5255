package io.cleave.engine.schema.mapping;

import com.google.common.net.InetAddresses;
import io.cleave.engine.support.json.Options;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Arrays;
import org.apache.lucene.document.InetAddressPoint;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Addresses as 16 bytes, with IPv4 mapped into IPv6. No name is ever looked up. */
final class IpAddresses {
    private static final int BITS = InetAddressPoint.BYTES * Byte.SIZE;

    /** Both ends are included. */
    record Span(InetAddress first, InetAddress last) {}

    private IpAddresses() {}

    /** An address, or a block such as {@code 10.0.0.0/8}. */
    static Span block(String value) {
        String[] parts = value.split("/", 2);
        BytesRef first = parse(parts[0]);
        int width = parts[0].contains(":") ? BITS : Integer.SIZE;
        int prefix = parts.length == 1 ? width : parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
        if (prefix < 0 || prefix > width) {
            throw Options.illegal("[%s] needs a prefix length from 0 to %d".formatted(value, width));
        }
        BytesRef last = BytesRef.deepCopyOf(first);
        for (int bit = BITS - width + prefix; bit < BITS; bit++) {
            first.bytes[bit / 8] &= (byte) ~(0x80 >> (bit % 8));
            last.bytes[bit / 8] |= (byte) (0x80 >> (bit % 8));
        }
        return new Span(decode(first), decode(last));
    }

    /** Null if no address lies within the bounds. */
    static @Nullable Span span(Bounds bounds) {
        InetAddress first = bounds.lower() == null
                ? InetAddressPoint.MIN_VALUE
                : decode(parse(bounds.lower().toString()));
        InetAddress last = bounds.upper() == null
                ? InetAddressPoint.MAX_VALUE
                : decode(parse(bounds.upper().toString()));
        if ((!bounds.includesLower() && first.equals(InetAddressPoint.MAX_VALUE))
                || (!bounds.includesUpper() && last.equals(InetAddressPoint.MIN_VALUE))) {
            return null;
        }
        Span span = new Span(
                bounds.includesLower() ? first : InetAddressPoint.nextUp(first),
                bounds.includesUpper() ? last : InetAddressPoint.nextDown(last));
        return Arrays.compareUnsigned(InetAddressPoint.encode(span.first), InetAddressPoint.encode(span.last)) > 0
                ? null
                : span;
    }

    static BytesRef parse(String text) {
        try {
            return new BytesRef(
                    text.indexOf(':') < 0 ? version4(text) : InetAddressPoint.encode(Inet6Address.ofLiteral(text)));
        } catch (IllegalArgumentException _) {
            throw Options.illegal("'%.100s' is not an IP string literal.".formatted(text));
        }
    }

    /** Exactly four decimal parts without leading zeros, unlike the JDK, which also reads {@code 1.2}. */
    private static byte[] version4(String text) {
        byte[] bytes = new byte[InetAddressPoint.BYTES];
        bytes[10] = -1;
        bytes[11] = -1;
        int part = 12;
        int value = -1;
        for (int i = 0; i <= text.length(); i++) {
            char next = i == text.length() ? '.' : text.charAt(i);
            if (next >= '0' && next <= '9' && value != 0 && value <= 25) {
                value = Math.max(value, 0) * 10 + next - '0';
            } else if (next == '.' && value >= 0 && value <= 255 && part < bytes.length) {
                bytes[part++] = (byte) value;
                value = -1;
            } else {
                throw new IllegalArgumentException(text);
            }
        }
        if (part < bytes.length) {
            throw new IllegalArgumentException(text);
        }
        return bytes;
    }

    static InetAddress decode(BytesRef address) {
        return InetAddressPoint.decode(BytesRef.deepCopyOf(address).bytes);
    }

    static String print(BytesRef address) {
        return InetAddresses.toAddrString(decode(address));
    }
}
