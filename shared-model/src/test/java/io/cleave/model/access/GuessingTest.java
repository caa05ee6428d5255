package io.cleave.model.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.model.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GuessingTest {
    private final AtomicLong now = new AtomicLong(1_000_000);
    private final Authenticator authenticator = new Authenticator("right", "secret", () -> Topology.NONE, now::get);

    private void guess(int times, IntFunction<String> password) {
        IntStream.range(0, times)
                .forEach(turn -> assertThatThrownBy(() -> authenticator.logIn("admin", password.apply(turn), "there"))
                        .hasMessageContaining("unable to authenticate"));
    }

    @Test
    void aGuesserWaitsEverLongerAndOthersDoNot() {
        guess(11, turn -> "guess " + turn);
        assertThatThrownBy(() -> authenticator.logIn("admin", "right", "there"))
                .hasMessageContaining("try again in 1 s");
        assertThat(authenticator.logIn("admin", "right", "here").label()).isEqualTo("admin");

        now.addAndGet(1000);
        guess(1, _ -> "one more");
        assertThatThrownBy(() -> authenticator.logIn("admin", "right", "there"))
                .hasMessageContaining("try again in 2 s");
        now.addAndGet(2000);
        assertThat(authenticator.logIn("admin", "right", "there").label()).isEqualTo("admin");
    }

    @Test
    void oneOutdatedPasswordPausesNobody() {
        guess(100, _ -> "outdated");
        assertThat(authenticator.logIn("admin", "right", "there").label()).isEqualTo("admin");
    }

    @Test
    void aFloodOfRefusalsIsCountedAndNoTextBreaksALine() {
        List<String> lines = new ArrayList<>();
        Audit audit = new Audit(lines::add, now::get);
        IntStream.range(0, 50).forEach(_ -> audit.refused("", "there", "GET /", 401));
        now.addAndGet(1000);
        audit.refused("ann", "there", "GET /a\"\n", 403);

        assertThat(lines)
                .hasSize(21)
                .last()
                .asString()
                .endsWith("\"GET /a\\u0022\\u000a\",\"status\":403,\"left_out\":30}");
    }
}
