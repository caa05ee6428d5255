package io.cleave.cli.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.cli.Cleave;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpTest {
    @TempDir
    Path dir;

    private String refusal(String... options) {
        StringWriter printed = new StringWriter();
        String[] arguments = Stream.concat(Stream.of("up", "--dir", dir.toString()), Stream.of(options))
                .toArray(String[]::new);
        assertThat(Cleave.commandLine().setErr(new PrintWriter(printed)).execute(arguments))
                .isEqualTo(1);
        return printed.toString();
    }

    @ParameterizedTest
    @CsvSource({
        "--nodes,0",
        "--nodes,41",
        "--port,65500",
        "--admin-port,9202",
        "--admin-port,9241",
        "--heap,much",
        "--control-planes,2",
        "--roles,4=data",
        "--attribute,node-1=ssd",
        "--set,a.password=secret",
        "--unset,nodes:a.b",
        "--database,jdbc:other:secret"
    })
    void aBadOptionGetsOneLineThatNamesIt(String option, String value) {
        assertThat(refusal(option, value)).hasLineCount(1).contains(option).doesNotContain("secret");
    }

    @Test
    void theFolderRemembersPropertiesAndTheNarrowestTargetWins() throws IOException {
        Settings settings = new Settings(Map.of("all:a", "all", "nodes:a", "kind", "node-1:a", "own"));
        try (ClusterFolder folder = ClusterFolder.open(dir)) {
            folder.remember(new ClusterFolder.Memory(
                    new Layout(2, 1, 9200, 8983, "1g", "", settings, null), true, Sample.State.ABSENT));
            Settings recalled = folder.recall().orElseThrow().layout().settings();

            assertThat(recalled.of(Settings.NODES, "node-1")).isEqualTo(Map.of("a", "own"));
            assertThat(recalled.of(Settings.NODES, "node-10")).isEqualTo(Map.of("a", "kind"));
            assertThat(recalled.of(Settings.CONTROL_PLANES, "control-plane-1")).isEqualTo(Map.of("a", "all"));
        }
    }

    @Test
    void aClusterKeepsItsKindOfDatabase() throws IOException {
        try (ClusterFolder folder = ClusterFolder.open(dir)) {
            folder.remember(new ClusterFolder.Memory(Layout.DEFAULT, true, Sample.State.ABSENT));
        }

        assertThat(refusal("--database", "jdbc:postgresql:cleave"))
                .hasLineCount(1)
                .contains("on the embedded database");
    }

    @Test
    void aDamagedMemoryIsNamedAndKept() throws IOException {
        Files.writeString(dir.resolve("cluster.json"), "{secret");

        assertThat(refusal())
                .hasLineCount(1)
                .contains("cluster.json is damaged")
                .doesNotContain("secret");
        assertThat(dir.resolve("cluster.json")).hasContent("{secret");
    }

    @Test
    void onlyAProcessWithTheFoldersMarkCountsAsRunning() throws IOException, InterruptedException {
        ProcessFolder ours = new ProcessFolder(Files.createDirectory(dir.resolve("node-1")));
        ProcessFolder stale = new ProcessFolder(Files.createDirectory(dir.resolve("node-2")));
        Process process = new ProcessBuilder("sh", "-c", "read line", ours.mark()).start();
        try {
            Files.writeString(ours.pidFile(), process.pid() + "\n");
            Files.writeString(stale.pidFile(), process.pid() + "\n");

            assertThat(Shutdown.stop(List.of(stale))).isZero();
            assertThat(ours.running()).contains(process.toHandle());
            assertThat(Shutdown.stop(List.of(ours))).isOne();
            assertThat(process.waitFor()).isNotZero();
        } finally {
            process.destroy();
        }
    }
}
