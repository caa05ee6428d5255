package io.cleave.model.access;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Remembers the bearer tokens that it has verified, so that a client's later requests cost one SHA-256. */
final class Tokens {
    private static final int MAX_BYTES = 4 << 20;
    private static final int BYTES_OF_AN_ENTRY = 300;
    private static final int BYTES_OF_A_GROUP = 60;

    private final OpenIdProvider provider;
    private final LongSupplier clock;
    private final Map<String, Verified> byDigest = new ConcurrentHashMap<>();
    private long bytes;

    /** A token is verified again once its key may have been withdrawn. */
    private record Verified(ExternalUser user, long until) {}

    Tokens(OpenIdProvider provider, LongSupplier clock) {
        this.provider = provider;
        this.clock = clock;
    }

    /** Null unless it has been verified lately. */
    @Nullable
    ExternalUser known(String token) {
        Verified verified = byDigest.get(Hashes.digest(token));
        return verified != null && clock.getAsLong() < verified.until ? verified.user : null;
    }

    /** Blocks. */
    ExternalUser verify(String token) {
        if (provider.settings().audience().isEmpty()) {
            throw OpenIdProvider.refusal("this process has no %saudience".formatted(OpenIdSettings.PREFIX));
        }
        ExternalUser user = provider.verify(token);
        remember(Hashes.digest(token), user);
        return user;
    }

    private synchronized void remember(String digest, ExternalUser user) {
        bytes += BYTES_OF_AN_ENTRY + 2L * user.name().length();
        user.groups().forEach(group -> bytes += BYTES_OF_A_GROUP + 2L * group.length());
        if (bytes > MAX_BYTES) {
            // A token that is still in use costs one more check of its signature.
            byDigest.clear();
            bytes = 0;
        }
        byDigest.put(digest, new Verified(user, clock.getAsLong() + OpenIdProvider.KEYS_KEPT.toMillis()));
    }
}
