package io.cleave.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/** Finds who sent an {@code Authorization} header, by the newest topology that this process has. Any thread may ask. */
public final class Authenticator {
    private static final long DELEGATION_MILLIS = Duration.ofMinutes(5).toMillis();
    private static final String BEARER = "Bearer ";

    private final String adminDigest;
    private final String clusterSecret;
    private final Supplier<Topology> topologies;
    private final LongSupplier clock;
    private final Passwords passwords = new Passwords();
    private final Guesses guesses;
    private final Tokens tokens;
    private volatile Read read = new Read(Topology.NONE.entries(), Directory.of(Topology.NONE));

    private record Read(Map<String, Map<String, Object>> entries, Directory directory) {}

    /** One that takes no provider's tokens. */
    public Authenticator(
            String adminPassword, String clusterSecret, Supplier<Topology> topologies, LongSupplier clock) {
        this(adminPassword, clusterSecret, OpenIdProvider.NONE, topologies, clock);
    }

    /** The clock gives epoch milliseconds. */
    public Authenticator(
            String adminPassword,
            String clusterSecret,
            OpenIdProvider provider,
            Supplier<Topology> topologies,
            LongSupplier clock) {
        this.adminDigest = Hashes.digest(adminPassword);
        this.clusterSecret = clusterSecret;
        this.topologies = topologies;
        this.clock = clock;
        guesses = new Guesses(clock);
        tokens = new Tokens(provider, clock);
    }

    @SuppressWarnings("ReferenceEquality") // Versions share the map until an entry changes.
    public Directory directory() {
        Topology topology = topologies.get();
        Read last = read;
        if (last.entries != topology.entries()) {
            last = new Read(topology.entries(), Directory.of(topology));
            read = last;
        }
        return last.directory;
    }

    /** Returns or refuses at once; or gives null if the answer takes a slow hash or a signature, which {@link #authenticate} runs.
     *
     * @param address the client's, by which guessing is slowed; null for a client that has shown these credentials before
     */
    public @Nullable Identity recognise(@Nullable String authorization, @Nullable String address) {
        return identify(authorization, address, false);
    }

    public Identity authenticate(@Nullable String authorization, @Nullable String address) {
        return requireNonNull(identify(authorization, address, true));
    }

    public Identity logIn(String name, String password, String address) {
        return requireNonNull(byPassword(name, password, address, true));
    }

    private @Nullable Identity identify(@Nullable String authorization, @Nullable String address, boolean mayBlock) {
        if (authorization == null) {
            throw new CleaveException(ErrorCode.SECURITY, "missing authentication credentials for REST request");
        }
        if (isToken(authorization)) {
            return byToken(tokenIn(authorization), mayBlock);
        }
        int space = authorization.indexOf(' ');
        String pair = decode(authorization.substring(space + 1).strip());
        int colon = pair.indexOf(':');
        if (space < 0 || colon < 0) {
            throw refusal();
        }
        String name = pair.substring(0, colon);
        String secret = pair.substring(colon + 1);
        return switch (authorization.substring(0, space).toLowerCase(Locale.ROOT)) {
            case "basic" -> byPassword(name, secret, address, mayBlock);
            case "apikey" -> byKey(name, secret);
            case "bearer" -> byDelegation(name, secret);
            default -> throw refusal();
        };
    }

    /** A delegation is a bearer too, but it has no dots. */
    private static boolean isToken(String authorization) {
        return authorization.regionMatches(true, 0, BEARER, 0, BEARER.length()) && authorization.indexOf('.') > 0;
    }

    private static String tokenIn(String authorization) {
        return authorization.substring(BEARER.length()).strip();
    }

    private @Nullable Identity byToken(String token, boolean mayBlock) {
        ExternalUser known = tokens.known(token);
        if (known != null) {
            return admit(known);
        }
        return mayBlock ? admit(tokens.verify(token)) : null;
    }

    /** With the roles that the user's groups have now. */
    public Identity admit(ExternalUser external) {
        if (clock.getAsLong() >= external.expiration()) {
            throw OpenIdProvider.refusal("it has expired");
        }
        Identity identity = directory().identity(external);
        if (identity == null) {
            throw new CleaveException(
                    ErrorCode.FORBIDDEN, "[%s] is in no group that has a role here".formatted(external.name()));
        }
        return identity;
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException _) {
            throw refusal();
        }
    }

    /** The user that a refused header claims to be, for the audit log. It is empty unless there is one of that name, since it may be a mistyped secret. */
    public String claimedBy(String authorization) {
        if (isToken(authorization)) {
            ExternalUser known = tokens.known(tokenIn(authorization));
            return known == null ? "" : known.name();
        }
        try {
            return knownName(decode(authorization
                            .substring(authorization.indexOf(' ') + 1)
                            .strip())
                    .split(":", 2)[0]);
        } catch (CleaveException _) {
            return "";
        }
    }

    public String knownName(String name) {
        return directory().users().containsKey(name) ? name : "";
    }

    private @Nullable Identity byPassword(String name, String password, @Nullable String address, boolean mayBlock) {
        if (address == null) {
            return check(name, password, mayBlock);
        }
        guesses.requireTurn(address, name);
        try {
            return check(name, password, mayBlock);
        } catch (CleaveException refusal) {
            if (refusal.code() == ErrorCode.SECURITY) {
                guesses.noteWrong(address, name, password);
            }
            throw refusal;
        }
    }

    private @Nullable Identity check(String name, String password, boolean mayBlock) {
        Identity identity = directory().identity(name, null);
        if (name.equals(User.ADMIN.name())) {
            return admit(identity, Hashes.same(Hashes.digest(password), adminDigest));
        }
        String hash = identity == null ? Hashes.OF_NOBODY : identity.user().passwordHash();
        if (passwords.isProven(name, hash, password)) {
            return identity;
        }
        return mayBlock ? admit(identity, passwords.check(name, hash, password)) : null;
    }

    private Identity byKey(String id, String secret) {
        Directory directory = directory();
        ApiKey key = directory.keys().get(id);
        return admit(holderOf(key, directory), key != null && Hashes.same(Hashes.digest(secret), key.secretHash()));
    }

    private @Nullable Identity holderOf(@Nullable ApiKey key, Directory directory) {
        return key == null || key.hasExpired(clock.getAsLong()) ? null : directory.identity(key.owner(), key);
    }

    /** The identity that had this ticket, with its rights of now; or null if its credentials have changed or gone. */
    public @Nullable Identity resume(String ticket) {
        Directory directory = directory();
        if (ticket.startsWith(ExternalUser.TICKETS)) {
            ExternalUser external = ExternalUser.ofTicket(ticket);
            return clock.getAsLong() < external.expiration() ? directory.identity(external) : null;
        }
        String entry = ticket.substring(0, ticket.lastIndexOf('/'));
        Identity identity = entry.startsWith(Directory.KEYS)
                ? holderOf(directory.keys().get(entry.substring(Directory.KEYS.length())), directory)
                : directory.identity(entry.substring(Directory.USERS.length()), null);
        return identity != null && identity.ticket().equals(ticket) ? identity : null;
    }

    /** A header with which one process calls another for this identity, for a few minutes, without its password. */
    public String delegate(Identity identity) {
        String claim = (clock.getAsLong() + DELEGATION_MILLIS) + ":" + identity.ticket();
        return BEARER + Base64.getEncoder().encodeToString((sign("delegation", claim) + ":" + claim).getBytes(UTF_8));
    }

    private Identity byDelegation(String signature, String claim) {
        if (!Hashes.same(signature, sign("delegation", claim))) {
            throw refusal();
        }
        int colon = claim.indexOf(':');
        return admit(resume(claim.substring(colon + 1)), clock.getAsLong() < Long.parseLong(claim.substring(0, colon)));
    }

    /** Only a process of this cluster can make it, and one made for another purpose never equals it. */
    public String sign(String purpose, String text) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, clusterSecret).hmacHex(purpose + "\n" + text);
    }

    private static Identity admit(@Nullable Identity identity, boolean proven) {
        if (identity == null || !proven) {
            throw refusal();
        }
        return identity;
    }

    private static CleaveException refusal() {
        return new CleaveException(
                ErrorCode.SECURITY,
                "unable to authenticate: the user name, password or API key is wrong or no longer valid");
    }
}
