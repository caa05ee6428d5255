package io.cleave.tests.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditTest {
    private static final LocalCluster CLUSTER = LocalCluster.shared();

    private static List<String> lines(String process) throws IOException {
        return Files.readAllLines(CLUSTER.dir().resolve(process).resolve("cleave.log")).stream()
                .filter(line -> line.contains("cleave.audit") && line.contains("audited"))
                .map(line -> line.substring(line.indexOf('{')).replace('"', '\''))
                .toList();
    }

    @Test
    void changesAndRefusalsAreLoggedAndDocumentsAndSecretsAreNot() throws IOException {
        Client user = Client.create(CLUSTER.node(1), "audited", Client.granting("all", "audited"))
                .at(CLUSTER.node(2));
        user.call("PUT /audited").ok();
        user.call("PUT /audited/_doc/1", "{}").ok();
        CLUSTER.rebalance("action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=audited&num_shards=2")
                .ok();
        user.call("DELETE /audited").ok();

        assertThat(lines("node-2"))
                .containsExactly(
                        "{'event':'change','user':'audited','address':'127.0.0.1','request':'PUT /audited','status':200}",
                        "{'event':'change','user':'audited','address':'127.0.0.1','request':'DELETE /audited','status':200}");
        assertThat(lines("node-1"))
                .anyMatch(line -> line.contains("PUT /_security/user/audited"))
                .noneMatch(line -> line.contains(Client.PASSWORD));
        assertThat(lines(Cluster.CONTROL_PLANE)).singleElement().asString().contains("'user':'admin'", "num_shards=2");
        // Another test's refusals may have used up this second's lines.
        await().untilAsserted(() -> {
            user.as("audited", "a guess").call("GET /");
            user.call("GET /_cat/nodes");
            user.call("POST /_bulk", "{'index':{'_index':'not-audited'}}\n{}\n");
            assertThat(String.join("", lines("node-2")))
                    .contains(
                            "'request':'GET /','status':401",
                            "'request':'GET /_cat/nodes','status':403",
                            "'refusal','user':'audited','address':'127.0.0.1','request':'POST /_bulk'");
        });
    }
}
