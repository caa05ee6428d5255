package io.cleave.tests.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class UpWithTlsTest {
    @Test
    void theCommandsAndCurlTrustTheFoldersCertificate() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(2, "--tls")) {
            Path rows = Files.writeString(cluster.dir().resolve("rows.csv"), "word\n" + "secret\n".repeat(50));
            Shell.cleave(cluster, "load", "-c", "rows", rows.toString()).ok();
            Shell.cleave(cluster, "reshard", "-c", "rows", "--shards", "2").ok();

            String url =
                    "https://%s/rows/_count".formatted(cluster.node(2).address().getAuthority());
            assertThat(Shell.run(
                                    Map.of(),
                                    "curl",
                                    "-sS",
                                    "-K",
                                    cluster.dir().resolve("curl.conf").toString(),
                                    url)
                            .ok())
                    .contains("\"count\":50");
        }
    }
}
