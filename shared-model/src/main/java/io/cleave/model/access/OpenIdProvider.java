package io.cleave.model.access;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSetUnavailableException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import com.nimbusds.jwt.proc.JWTProcessor;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An OpenID provider: its description, its keys, and what its tokens say. It is first called when a token needs it. */
public final class OpenIdProvider {
    /** How long a key that the provider has withdrawn may go on being trusted. */
    static final Duration KEYS_KEPT = Duration.ofMinutes(5);

    /** Anybody can send a token with an unknown key, so the keys are fetched at most twice in this time. */
    private static final Duration BETWEEN_FETCHES = Duration.ofSeconds(5);

    private static final Duration LONGEST_OUTAGE = Duration.ofDays(1);
    private static final Duration FETCH_WAIT = Duration.ofSeconds(15);
    private static final Pattern USER_NAME = Pattern.compile("\\P{Cc}{1,255}");

    /** Public keys only. With a symmetric algorithm, whoever could check a token could make one. */
    private static final Set<JWSAlgorithm> ALGORITHMS = Set.of(
            JWSAlgorithm.RS256,
            JWSAlgorithm.RS384,
            JWSAlgorithm.RS512,
            JWSAlgorithm.PS256,
            JWSAlgorithm.PS384,
            JWSAlgorithm.PS512,
            JWSAlgorithm.ES256,
            JWSAlgorithm.ES384,
            JWSAlgorithm.ES512);

    /** With no audience, nothing asks it for its keys. */
    static final OpenIdProvider NONE = new OpenIdProvider(OpenIdSettings.read((_, unset) -> unset), _ -> "", _ -> {});

    /** Gets the text at a URL, within limits of time and size. */
    public interface Fetcher {
        int TIMEOUT_MILLIS = 3000;
        int MAX_BYTES = 1 << 20;

        String get(String url) throws Exception;
    }

    private final OpenIdSettings settings;
    private final Fetcher fetcher;
    private final Consumer<String> warnings;
    private final JWKSource<SecurityContext> keys;
    private volatile @Nullable Map<String, Object> description;
    private volatile boolean answers;

    public OpenIdProvider(OpenIdSettings settings, Fetcher fetcher, Consumer<String> warnings) {
        this.settings = settings;
        this.fetcher = fetcher;
        this.warnings = warnings;
        keys = JWKSourceBuilder.create(new PublishedKeys())
                .cache(KEYS_KEPT.toMillis(), FETCH_WAIT.toMillis())
                .refreshAheadCache(false)
                .rateLimited(BETWEEN_FETCHES.toMillis())
                .outageTolerant(LONGEST_OUTAGE.toMillis())
                .build();
    }

    public OpenIdSettings settings() {
        return settings;
    }

    /** Its discovery document. */
    public Map<String, Object> description() {
        try {
            // The description is fetched with the keys, and so is kept and rationed as they are.
            keys.get(new JWKSelector(new JWKMatcher.Builder().build()), null);
        } catch (KeySourceException _) {
            throw unavailable();
        }
        return Objects.requireNonNull(description);
    }

    /** Checks a token's algorithm, signature, issuer, audience and times. */
    public JWTProcessor<SecurityContext> checksFor(String audience) {
        DefaultJWTProcessor<SecurityContext> checks = new DefaultJWTProcessor<>();
        checks.setJWSTypeVerifier(new DefaultJOSEObjectTypeVerifier<>(
                JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), new JOSEObjectType("application/at+jwt"), null));
        checks.setJWSKeySelector(new JWSVerificationKeySelector<>(ALGORITHMS, keys));
        checks.setJWTClaimsSetVerifier(new DefaultJWTClaimsVerifier<>(
                audience, new JWTClaimsSet.Builder().issuer(settings.issuer()).build(), Set.of("exp")));
        return checks;
    }

    /** The user of a token for the API. It may have to wait for the provider's keys. */
    ExternalUser verify(String token) {
        JWTClaimsSet claims = check(token);
        if (claims.getExpirationTime() == null) {
            throw refusal("it has no expiry");
        }
        return userOf(claims.getClaims(), claims.getExpirationTime().toInstant().toEpochMilli());
    }

    private JWTClaimsSet check(String token) {
        try {
            return checksFor(settings.audience()).process(token, null);
        } catch (KeySourceException failure) {
            throw answers && failure instanceof RateLimitReachedException
                    ? refusal("the provider has not published its key")
                    : unavailable();
        } catch (ParseException | RuntimeException _) {
            // The parser fails in other ways too, as on a header that is the JSON value null.
            throw refusal("it is not a JSON Web Token");
        } catch (BadJOSEException | JOSEException failure) {
            throw refusal(String.valueOf(failure.getMessage()));
        }
    }

    /** The claims must have been checked. */
    public ExternalUser userOf(Map<String, Object> claims, long expiration) {
        if (!(claims.get(settings.userClaim()) instanceof String name)
                || !USER_NAME.matcher(name).matches()) {
            throw refusal("its claim [%s] must be a name of up to 255 characters".formatted(settings.userClaim()));
        }
        Set<String> groups = switch (groupsIn(claims)) {
            case String one -> Set.of(one);
            case List<?> several ->
                several.stream()
                        .filter(String.class::isInstance)
                        .map(String.class::cast)
                        .collect(Collectors.toUnmodifiableSet());
            case null, default -> Set.of();
        };
        return new ExternalUser(ExternalUser.PREFIX + name, groups, expiration);
    }

    private @Nullable Object groupsIn(Map<String, Object> claims) {
        Object nested = claims;
        for (String step : settings.groupsClaim().split("\\.", -1)) {
            nested = nested instanceof Map<?, ?> object ? object.get(step) : null;
        }
        return nested != null ? nested : claims.get(settings.groupsClaim());
    }

    static CleaveException refusal(String reason) {
        return new CleaveException(ErrorCode.SECURITY, "the token is refused: " + reason);
    }

    private static CleaveException unavailable() {
        return new CleaveException(
                ErrorCode.CONNECT_TRANSPORT,
                "the keys of the OpenID provider cannot be fetched; the log of this process says why");
    }

    private final class PublishedKeys implements JWKSetSource<SecurityContext> {
        @Override
        public JWKSet getJWKSet(JWKSetCacheRefreshEvaluator refresh, long now, SecurityContext context)
                throws KeySourceException {
            try {
                Map<String, Object> described = JSONObjectUtils.parse(
                        fetcher.get(settings.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration"));
                JWKSet published = JWKSet.parse(fetcher.get(keysUrl(described)));
                description = described;
                answers = true;
                return published;
            } catch (Exception failure) {
                answers = false;
                warnings.accept(
                        "Cannot fetch the keys of the OpenID provider %s: %s".formatted(settings.issuer(), failure));
                throw new JWKSetUnavailableException(settings.issuer(), failure);
            }
        }

        private String keysUrl(Map<String, Object> described) throws KeySourceException {
            if (!settings.issuer().equals(described.get("issuer"))) {
                throw new KeySourceException("it calls itself " + described.get("issuer"));
            }
            if (described.get("jwks_uri") instanceof String url && OpenIdSettings.isSecure(url)) {
                return url;
            }
            throw new KeySourceException("its jwks_uri must have https");
        }

        @Override
        public void close() {}
    }
}
