package io.cleave.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real keys and signatures, from a provider whose two documents are served from memory. */
class TokensTest {
    private static final String ISSUER = "https://login.example/staff";

    private final Map<String, Map<String, Object>> entries = new HashMap<>(Map.of(
            Directory.MAPPINGS + "ops", mapping(true, "ops", "viewer"),
            Directory.MAPPINGS + "off", mapping(false, "interns", "superuser"),
            Directory.USERS + "ann", new User("ann", "hash", List.of("superuser"), true, Map.of()).json()));
    private final List<String> warnings = new ArrayList<>();
    private final ECKey key = newKey();
    private ECKey published = key;
    private String calledItself = ISSUER;
    private int fetches;
    private long now = System.currentTimeMillis();
    private final Authenticator authenticator = authenticator("api", "groups");

    private Authenticator authenticator(String audience, String groupsClaim) {
        return new Authenticator(
                "root",
                "secret",
                new OpenIdProvider(
                        new OpenIdSettings(ISSUER, audience, "sub", groupsClaim), this::serve, warnings::add),
                () -> new Topology("c", 1, "h", Map.of(), Map.of(), Map.of(), Set.of(), Map.copyOf(entries)),
                () -> now);
    }

    private String serve(String url) {
        if (url.equals(ISSUER + "/keys")) {
            fetches++;
            return new JWKSet(published).toString();
        }
        assertThat(url).isEqualTo(ISSUER + "/.well-known/openid-configuration");
        return "{\"issuer\": \"%s\", \"jwks_uri\": \"%s/keys\"}".formatted(calledItself, ISSUER);
    }

    private static Map<String, Object> mapping(boolean enabled, String group, String role) {
        return new RoleMapping(List.of(group), List.of(role), enabled, Map.of()).json();
    }

    private static ECKey newKey() {
        try {
            return new ECKeyGenerator(Curve.P_256).keyID(Hashes.random()).generate();
        } catch (JOSEException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private Date in(Duration time) {
        return Date.from(Instant.ofEpochMilli(now).plus(time));
    }

    private JWTClaimsSet.Builder claims() {
        return new JWTClaimsSet.Builder()
                .issuer(ISSUER)
                .audience("api")
                .subject("ann")
                .claim("groups", List.of("ops", "CN=choir,OU=a/b"))
                .expirationTime(in(Duration.ofHours(1)));
    }

    private static String bearer(JWTClaimsSet.Builder claims, ECKey signer, String keyId) throws JOSEException {
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.ES256)
                        .keyID(keyId)
                        .type(new JOSEObjectType("at+jwt"))
                        .build(),
                claims.build());
        token.sign(new ECDSASigner(signer));
        return "Bearer " + token.serialize();
    }

    private String bearer(JWTClaimsSet.Builder claims) throws JOSEException {
        return bearer(claims, key, key.getKeyID());
    }

    private void assertRefused(String header, int status, String reason) {
        assertThatThrownBy(() -> authenticator.authenticate(header, "here"))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        CleaveException.class,
                        refusal -> assertThat(refusal.code().status()).isEqualTo(status));
    }

    @Test
    void aTokensUserHasTheRolesOfItsGroupsAndNothingOfAStoredNamesake() throws JOSEException {
        Identity identity = authenticator.authenticate(bearer(claims()), "here");

        assertThat(identity.label()).isEqualTo("oidc:ann");
        assertThat(identity.user().roles()).containsExactly("viewer");
        assertThat(identity.rights().has(Privilege.READ, "books")).isTrue();
        assertThat(identity.rights().has(Privilege.WRITE)).isFalse();
    }

    @Test
    void aTokenIsVerifiedOnceInAWhileAndLastsUntilItExpires() throws JOSEException {
        String header = bearer(claims().expirationTime(in(Duration.ofMinutes(7))));
        assertThat(authenticator.recognise(header, "here")).isNull();
        authenticator.authenticate(header, "here");
        assertThat(authenticator.recognise(header, "here")).isNotNull();

        now += OpenIdProvider.KEYS_KEPT.toMillis();
        assertThat(authenticator.recognise(header, "here")).isNull();
        authenticator.authenticate(header, "here");
        now += Duration.ofMinutes(2).toMillis();
        assertRefused(header, 401, "expired");
        assertThat(fetches).isOne();
    }

    @Test
    void eachClaimIsChecked() throws JOSEException {
        assertRefused(bearer(claims().issuer(ISSUER + "/other")), 401, "iss");
        assertRefused(bearer(claims().audience("another")), 401, "aud");
        assertRefused(bearer(claims().audience(List.of())), 401, "aud");
        assertRefused(bearer(claims().expirationTime(null)), 401, "exp");
        assertRefused(bearer(claims().expirationTime(in(Duration.ofSeconds(-2)))), 401, "expired");
        assertRefused(bearer(claims().notBeforeTime(in(Duration.ofMinutes(10)))), 401, "before");
        assertRefused(bearer(claims().subject(null)), 401, "[sub]");
        assertRefused(bearer(claims().subject("ann\nadmin")), 401, "[sub]");
    }

    @Test
    void onlyASignatureByAPublishedKeyCounts() throws JOSEException {
        SignedJWT symmetric = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.HS256).keyID(key.getKeyID()).build(), claims().build());
        symmetric.sign(new MACSigner(key.toPublicKey().getEncoded()));

        assertRefused("Bearer " + symmetric.serialize(), 401, "algorithm");
        assertRefused("Bearer " + new PlainJWT(claims().build()).serialize(), 401, "Unsecured");
        assertRefused(bearer(claims(), newKey(), key.getKeyID()), 401, "signature");
    }

    @Property(tries = 200, seed = "1")
    void anyOtherTextIsRefused(@ForAll String header, @ForAll String rest) {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        assertRefused("Bearer " + header + "." + rest, 401, "token");
        assertRefused("Bearer %s.e30.AA".formatted(base64.encodeToString(header.getBytes(UTF_8))), 401, "token");
        assertRefused("Bearer bnVsbA.bnVsbA.AA", 401, "token");
    }

    @Test
    void aNewKeyIsFetchedAtOnceAndUnknownOnesAreNotFetchedWithoutEnd() throws JOSEException {
        authenticator.authenticate(bearer(claims()), "here");
        published = newKey();

        authenticator.authenticate(bearer(claims(), published, published.getKeyID()), "here");
        for (int count = 0; count < 50; count++) {
            assertRefused(bearer(claims().jwtID("" + count)), 401, "key");
        }
        assertThat(fetches).isBetween(2, 10);
    }

    @Test
    void aProviderThatCannotBeUsedIsNoFaultOfTheTokens() throws JOSEException {
        calledItself = "https://elsewhere.example";

        for (int count = 0; count < 4; count++) {
            assertRefused(bearer(claims()), 503, "cannot be fetched");
        }
        assertThat(warnings.getFirst()).contains("calls itself https://elsewhere.example");
    }

    @Test
    void noGroupWithARoleMeansNoAccess() throws JOSEException {
        String intern = bearer(claims().claim("groups", "interns"));

        assertRefused(intern, 403, "[oidc:ann] is in no group");
        assertRefused(bearer(claims().claim("groups", null)), 403, "no group");
        assertThat(authenticator.claimedBy(intern)).isEqualTo("oidc:ann");
        assertThat(authenticator.claimedBy(bearer(claims(), newKey(), key.getKeyID())))
                .isEmpty();
    }

    @Test
    void aChangedMappingHoldsAtOnceForTokensSessionsAndDelegations() throws JOSEException {
        String header = bearer(claims());
        String delegated = authenticator.delegate(authenticator.authenticate(header, "here"));
        String ticket = new ExternalUser("oidc:a/b", Set.of("ops", "CN=choir,OU=a/b"), now + 1000).ticket();
        assertThat(authenticator("", "groups").authenticate(delegated, "here").label())
                .isEqualTo("oidc:ann");

        entries.put(Directory.MAPPINGS + "ops", mapping(true, "CN=choir,OU=a/b", "editor"));
        assertThat(authenticator.resume(ticket).user().roles()).containsExactly("editor");
        now += 1000;
        assertThat(authenticator.resume(ticket)).isNull();
        entries.remove(Directory.MAPPINGS + "ops");
        assertRefused(header, 403, "no group");
        assertRefused(delegated, 401, "no longer valid");
    }

    @Test
    void groupsAreFoundUnderAPathOrANameWithDots() throws JOSEException {
        for (JWTClaimsSet.Builder claims : List.of(
                claims().claim("realm", Map.of("roles", List.of("ops"))), claims().claim("realm.roles", "ops"))) {
            assertThat(authenticator("api", "realm.roles")
                            .authenticate(bearer(claims), "here")
                            .user()
                            .roles())
                    .containsExactly("viewer");
        }
    }

    @Test
    void withoutAnAudienceNoTokenIsTaken() throws JOSEException {
        String header = bearer(claims());

        assertThatThrownBy(() -> authenticator("", "groups").authenticate(header, "here"))
                .hasMessageContaining("cleave.oidc.audience");
        assertThat(fetches).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "http://login.example",
                "http://localhost.example",
                "http://127.0.0.1@login.example",
                "login.example"
            })
    void anIssuerNeedsTlsOrLoopback(String issuer) {
        assertThatThrownBy(() -> new OpenIdSettings(issuer, "api", "sub", "groups"))
                .hasMessageContaining("cleave.oidc.issuer");
    }
}
