package io.cleave.tests.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * An OpenID provider at which one user is always logged in. It insists on the client's secret, its redirect URI and PKCE.
 * It is at {@code localhost}, which to a browser is another site than the console's.
 */
final class Provider implements AutoCloseable {
    static final String CLIENT = "console";
    static final String CLIENT_SECRET = "the-consoles-secret";
    static final String AUDIENCE = "cleave-api";

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Map<String, Map<String, String>> requestsByCode = new ConcurrentHashMap<>();
    private final AtomicReference<String> spoiled = new AtomicReference<>();
    private volatile RSAKey key;
    private volatile String callback = "";
    private volatile String user = "";
    private volatile List<String> groups = List.of();

    Provider() throws IOException {
        rotateKey();
        server.createContext(
                "/.well-known/openid-configuration",
                call -> answer(
                        call,
                        200,
                        Map.of(
                                "issuer",
                                issuer(),
                                "authorization_endpoint",
                                issuer() + "/authorize",
                                "token_endpoint",
                                issuer() + "/token",
                                "userinfo_endpoint",
                                issuer() + "/userinfo",
                                "jwks_uri",
                                issuer() + "/keys",
                                "response_types_supported",
                                List.of("code"),
                                "subject_types_supported",
                                List.of("public"),
                                "id_token_signing_alg_values_supported",
                                List.of("RS256"))));
        server.createContext("/keys", call -> answer(call, 200, new JWKSet(key).toJSONObject()));
        server.createContext("/authorize", this::authorize);
        server.createContext("/token", this::exchange);
        server.createContext("/userinfo", call -> answer(call, 200, Map.of("sub", user, "groups", groups)));
        server.start();
    }

    String issuer() {
        return "http://localhost:" + server.getAddress().getPort();
    }

    void allowRedirectsTo(URI console) {
        callback = console + "/login/oidc";
    }

    void knows(String user, String... groups) {
        this.user = user;
        this.groups = List.of(groups);
    }

    /** The next ID token has a wrong value in this claim. */
    void spoilsOnce(String claim) {
        spoiled.set(claim);
    }

    void rotateKey() {
        try {
            key = new RSAKeyGenerator(2048).keyIDFromThumbprint(true).generate();
        } catch (JOSEException failure) {
            throw new IllegalStateException(failure);
        }
    }

    String token(String subject, String audience, List<String> memberOf) {
        return sign(claims(subject, audience).claim("groups", memberOf));
    }

    private JWTClaimsSet.Builder claims(String subject, String audience) {
        Instant now = Instant.now();
        return new JWTClaimsSet.Builder()
                .issuer(issuer())
                .subject(subject)
                .audience(audience)
                .issueTime(Date.from(now))
                .expirationTime(Date.from(now.plus(Duration.ofMinutes(10))));
    }

    private String sign(JWTClaimsSet.Builder claims) {
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(), claims.build());
        try {
            token.sign(new RSASSASigner(key));
        } catch (JOSEException failure) {
            throw new IllegalStateException(failure);
        }
        return token.serialize();
    }

    private void authorize(HttpExchange call) throws IOException {
        Map<String, String> asked = fields(call.getRequestURI().getRawQuery());
        if (!CLIENT.equals(asked.get("client_id")) || !callback.equals(asked.get("redirect_uri"))) {
            answer(call, 400, asked);
            return;
        }
        String code = UUID.randomUUID().toString();
        requestsByCode.put(code, asked);
        call.getResponseHeaders()
                .add(
                        "Location",
                        "%s?code=%s&state=%s".formatted(callback, code, URLEncoder.encode(asked.get("state"), UTF_8)));
        answer(call, 302, Map.of());
    }

    private void exchange(HttpExchange call) throws IOException {
        Map<String, String> given = fields(new String(call.getRequestBody().readAllBytes(), UTF_8));
        Map<String, String> asked = requestsByCode.remove(given.get("code"));
        String credentials =
                "Basic " + Base64.getEncoder().encodeToString((CLIENT + ":" + CLIENT_SECRET).getBytes(UTF_8));
        if (asked == null
                || !credentials.equals(call.getRequestHeaders().getFirst("Authorization"))
                || !callback.equals(given.get("redirect_uri"))
                || !Base64URL.encode(DigestUtils.sha256(given.getOrDefault("code_verifier", "")))
                        .toString()
                        .equals(asked.get("code_challenge"))) {
            answer(call, 400, Map.of("error", "invalid_grant"));
            return;
        }
        JWTClaimsSet.Builder claims = claims(user, CLIENT).claim("nonce", asked.get("nonce"));
        Optional.ofNullable(spoiled.getAndSet(null)).ifPresent(claim -> claims.claim(claim, "https://other.example"));
        answer(
                call,
                200,
                Map.of("access_token", "opaque", "token_type", "Bearer", "expires_in", 600, "id_token", sign(claims)));
    }

    private static Map<String, String> fields(String form) {
        return Stream.of(form.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
    }

    private static void answer(HttpExchange call, int status, Object body) throws IOException {
        try (call) {
            call.getResponseHeaders().add("Content-Type", "application/json");
            call.sendResponseHeaders(status, 0);
            call.getResponseBody().write(JsonMapper.shared().writeValueAsBytes(body));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
