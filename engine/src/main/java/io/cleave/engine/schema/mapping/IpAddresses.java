package io.cleave.engine.schema.mapping;

import com.google.common.net.InetAddresses;
import io.cleave.engine.support.json.Options;
import java.net.Inet6Address;
import java.net.InetAddress;
import org.apache.lucene.document.InetAddressPoint;
import org.apache.lucene.util.BytesRef;

/** Addresses as 16 bytes, with IPv4 mapped into IPv6. No name is ever looked up. */
final class IpAddresses {
    private IpAddresses() {}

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
