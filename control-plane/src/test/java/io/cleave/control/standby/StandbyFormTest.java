package io.cleave.control.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.control.ControlPlane;
import io.cleave.control.leader.Leader;
import io.cleave.control.testing.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;

class StandbyFormTest {
    @TempDir
    Path folder;

    private static void assertFormIsRead(ControlPlane through) {
        ControlPlane.Reply reply = through.send(through.asAdmin("/admin/collections")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("action=REQUESTSTATUS&requestid=caf%C3%A9")));
        assertThat(reply.text()).contains("notfound", "café");
    }

    /** The leader sees the standby's address on every connection, and must go by the client's. */
    private static void assertOnlyTheGuesserIsPaused(ControlPlane standby) throws IOException, InterruptedException {
        try (HttpClient guesser = HttpClient.newBuilder()
                .localAddress(InetAddress.ofLiteral("127.0.0.2"))
                .build()) {
            int status = 0;
            for (int guess = 0; guess < 30 && status != 429; guess++) {
                String credentials =
                        Base64.getEncoder().encodeToString(("admin:guess" + guess).getBytes(StandardCharsets.UTF_8));
                status = guesser.send(
                                standby.request("/admin/collections")
                                        .header("Authorization", "Basic " + credentials)
                                        .build(),
                                HttpResponse.BodyHandlers.discarding())
                        .statusCode();
            }
            assertThat(status).isEqualTo(429);
        }
        assertThat(standby.admin("action=LIST").status()).isEqualTo(200);
    }

    @Test
    void aRequestKeepsItsBodyAndItsAddressThroughAStandby() throws IOException, InterruptedException {
        String database = Postgres.newDatabase();
        ControlPlane leader = new ControlPlane(folder.resolve("leader"), database).awaitReady();
        try (ControlPlane standby = new ControlPlane(folder.resolve("standby"), database)) {
            JdbcTemplate sql = new JdbcTemplate(standby.bean(DataSource.class));
            try (leader) {
                await().until(() -> standby.bean(Leader.class).rival().isPresent());
                assertFormIsRead(standby);
                assertOnlyTheGuesserIsPaused(standby);
                // As a leader that is killed leaves the lease: held, at an address where nothing listens.
                sql.update("update lease set holder = 'dead', epoch = epoch + 1, renewed_at = now() + interval '1h'");
            }
            sql.update("update lease set renewed_at = now() - interval '3s'");

            assertFormIsRead(standby);
            assertThat(standby.leads()).isTrue();
        }
    }
}
