package io.cleave.model.access;

/** The rule by which a process refuses to put passwords and documents on a network in the clear. */
public final class Exposure {
    public static final String BUNDLE = "server.ssl.bundle";
    public static final String TRUSTED = "cleave.network.trusted";

    private Exposure() {}

    public static void check(String address, boolean loopback, boolean tls, boolean trusted) {
        if (!loopback && !tls && !trusted) {
            throw new IllegalArgumentException(
                    "Refusing to listen on %s without TLS. Set %s, or %s=true if nobody else can reach or watch this network"
                            .formatted(address, BUNDLE, TRUSTED));
        }
    }
}
