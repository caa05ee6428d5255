package io.cleave.model.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticatorTest {
    private static final String HASH = Hashes.ofPassword("correct horse");
    private static final Role READER =
            new Role(List.of(), List.of(new Role.Grant(List.of("logs-*", "eu:logs-*"), List.of("read"))));

    private final Map<String, Map<String, Object>> entries = new HashMap<>(Map.of(
            Directory.ROLES + "reader", READER.json(),
            Directory.USERS + "ann", new User("ann", HASH, List.of("reader"), true, Map.of()).json()));
    private long now = 1000;
    private final Authenticator authenticator = authenticator("secret");

    private Authenticator authenticator(String clusterSecret) {
        return new Authenticator(
                "root",
                clusterSecret,
                () -> new Topology("c", 1, "h", Map.of(), Map.of(), Map.of(), Set.of(), entries),
                () -> now);
    }

    private static String header(String scheme, String pair) {
        return scheme + " " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private void assertRefused(String header) {
        assertThatThrownBy(() -> authenticator.authenticate(header, "here"))
                .isInstanceOfSatisfying(
                        CleaveException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.SECURITY));
    }

    @Test
    void aPasswordIsHashedOnceAndForgottenWhenItChanges() {
        String right = header("Basic", "ann:correct horse");
        assertThat(authenticator.recognise(right, "here")).isNull();
        String ticket = authenticator.authenticate(right, "here").ticket();
        assertThat(authenticator.recognise(right, "here").label()).isEqualTo("ann");
        assertRefused(header("Basic", "ann:wrong horse"));
        assertThat(authenticator.resume(ticket)).isNotNull();

        entries.put(
                Directory.USERS + "ann",
                new User("ann", Hashes.ofPassword("another"), List.of(), true, Map.of()).json());

        assertRefused(right);
        assertThat(authenticator.resume(ticket)).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Basic",
                "Basic !!!",
                "Basic YWRtaW4=",
                "Digest YWRtaW46cm9vdA==",
                "Bearer YTpi",
                "ApiKey YTpi",
                "Basic YWRtaW46"
            })
    void anythingElseIsRefused(String header) {
        assertRefused(header);
    }

    @Test
    void aKeyHasNoMoreThanItsOwnerAndItsLimitsAndEnds() {
        Role limit = new Role(List.of("monitor"), List.of(new Role.Grant(List.of("logs-1", "books"), List.of("all"))));
        entries.put(
                Directory.KEYS + "k",
                new ApiKey("k", "job", "ann", Hashes.digest("s"), 0, 2000, Map.of("one", limit), Map.of()).json());

        Rights rights =
                authenticator.authenticate(header("ApiKey", "k:s"), "here").rights();

        assertThat(rights.has(Privilege.READ, "logs-1")).isTrue();
        assertThat(rights.has(Privilege.READ, "logs-2")).isFalse();
        assertThat(rights.has(Privilege.READ, "books")).isFalse();
        assertThat(rights.has(Privilege.WRITE, "logs-1")).isFalse();
        assertThat(rights.has(Privilege.MONITOR)).isFalse();
        assertRefused(header("ApiKey", "k:t"));
        now = 2000;
        assertRefused(header("ApiKey", "k:s"));
    }

    @Test
    void aDelegationIsBriefAndOnlyGoodInItsCluster() {
        Identity admin = authenticator.logIn("admin", "root", "here");
        String delegation = authenticator.delegate(admin);

        assertThat(authenticator.authenticate(delegation, "here")).isEqualTo(admin);
        assertRefused(authenticator("another secret").delegate(admin));
        now += Duration.ofMinutes(5).toMillis();
        assertRefused(delegation);
    }

    @Test
    void aLocalPatternNeverCoversARemoteName() {
        Rights viewer = new Rights(List.of(Role.BUILT_IN.get("viewer")), List.of());
        Rights reader = new Rights(List.of(READER), List.of());

        assertThat(viewer.has(Privilege.READ, "eu:logs-1")).isFalse();
        assertThat(Stream.of("eu:logs-1", "eu:logs-2*", "eu:log*", "*:logs-1", "eu:_all")
                        .filter(name -> reader.has(Privilege.READ, name)))
                .containsExactly("eu:logs-1", "eu:logs-2*");
    }
}
