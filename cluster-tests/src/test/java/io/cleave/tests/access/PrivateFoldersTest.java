package io.cleave.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No other user of the machine can read what a cluster stores. */
class PrivateFoldersTest {
    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static void backUp(LocalCluster cluster) {
        Api api = cluster.node(1);
        api.put("/private/_doc/1?refresh=true", Map.of("card", "4111")).ok();
        api.put("/_snapshot/private", Map.of("type", "fs", "settings", Map.of("location", "private")))
                .ok();
        api.put("/_snapshot/private/one?wait_for_completion=true", Map.of("indices", "private"))
                .ok();
    }

    private static void assertClosed(LocalCluster cluster) throws IOException {
        for (String folder : List.of("control-plane-1", "node-1", "node-1/cores", "backups/private/files")) {
            assertThat(modeOf(cluster.dir().resolve(folder))).as(folder).isEqualTo("rwx------");
        }
        assertThat(modeOf(cluster.dir().resolve("control-plane-1/topology.mv.db")))
                .isEqualTo("rw-------");
    }

    @Test
    void newFoldersAndFilesAreTheOwnersAlone() throws IOException {
        LocalCluster cluster = LocalCluster.shared();
        backUp(cluster);

        assertClosed(cluster);
        for (String file : List.of("node-1/topology", "node-1/cleave.log", "node-1/jvm.log")) {
            assertThat(modeOf(cluster.dir().resolve(file))).as(file).isEqualTo("rw-------");
        }
        cluster.node(1).delete("/_snapshot/private").ok();
        cluster.node(1).delete("/private").ok();
    }

    @Test
    @Tag("long")
    void foldersThatWereOpenAreClosedAtTheNextStart() throws IOException {
        try (LocalCluster cluster = LocalCluster.start(1)) {
            backUp(cluster);
            cluster.down();
            try (Stream<Path> all = Files.walk(cluster.dir())) {
                for (Path each : all.toList()) {
                    Files.setPosixFilePermissions(
                            each, PosixFilePermissions.fromString(Files.isDirectory(each) ? "rwxr-xr-x" : "rw-r--r--"));
                }
            }

            cluster.up();
            cluster.node(1).get("/_snapshot/private/one").ok();

            assertClosed(cluster);
            assertThat(modeOf(cluster.dir())).isEqualTo("rwx------");
            assertThat(cluster.node(1).count("private")).isEqualTo(1);
        }
    }
}
