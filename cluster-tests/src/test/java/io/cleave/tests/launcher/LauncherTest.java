package io.cleave.tests.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher as a user meets it, beside a cluster that is running. */
class LauncherTest {
    private record Result(int status, List<String> lines) {}

    private final LocalCluster cluster = LocalCluster.shared();

    private static Result run(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process process = builder.start();
        // Reading to the end would hang if a process that the launcher leaves running held the pipe.
        List<String> lines = process.inputReader()
                .lines()
                .filter(line -> !line.startsWith("NOTE: Picked up"))
                .toList();
        return new Result(process.onExit().join().exitValue(), lines);
    }

    @Test
    void thePrintedCommandsSearchAndReshardTheSample() throws IOException {
        Result up = run("../cleave", "up", "--dir", cluster.dir().toString());
        List<String> commands =
                up.lines().stream().filter(line -> line.contains("curl")).toList();

        assertThat(commands).as("%s", up).hasSize(2);
        assertThat(up.lines()).noneMatch(line -> line.contains(LocalCluster.PASSWORD));
        assertThat(String.join("", run("sh", "-c", commands.getFirst()).lines()))
                .contains("of the River");
        assertThat(String.join("", run("sh", "-c", commands.getLast()).lines())).contains("\"state\":\"completed\"");
        assertThat(cluster.node(2).count("sample")).isEqualTo(1000);

        cluster.node(1).delete("/sample").ok();
        assertThat(run("../cleave", "up", "--dir", cluster.dir().toString()).lines())
                .noneMatch(line -> line.contains("curl"));
    }

    @Test
    void aPortInUseGetsOneLine(@TempDir Path other) throws IOException {
        int taken = cluster.admin().address().getPort();

        Result up = run("../cleave", "up", "--dir", other.toString(), "--admin-port", "" + taken);

        assertThat(up)
                .isEqualTo(new Result(
                        1,
                        List.of(
                                "cleave: port %d, which control-plane-1 needs, is in use; choose another with --admin-port"
                                        .formatted(taken))));
    }

    @Test
    void aFolderThatAnotherClusterHoldsGetsOneLine() throws IOException {
        Result up = run(
                "../cleave",
                "up",
                "--dir",
                cluster.dir().toString(),
                "--port",
                "" + (cluster.node(1).address().getPort() + 1));

        assertThat(up.status()).isEqualTo(1);
        assertThat(up.lines()).singleElement().asString().contains("is held by a running cluster");
    }

    @Test
    void secretsAreForTheOwnerAloneAndInNoArguments() throws IOException {
        for (String file : List.of("password", "cluster-secret", "curl.conf", "cluster.json")) {
            assertThat(PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(cluster.dir().resolve(file))))
                    .isEqualTo("rw-------");
        }
        for (String process : cluster.processes()) {
            long pid = Long.parseLong(
                    Files.readString(cluster.dir().resolve(process).resolve("pid"))
                            .strip());
            assertThat(ProcessHandle.of(pid).orElseThrow().info().commandLine().orElseThrow())
                    .contains(process)
                    .doesNotContain(
                            LocalCluster.PASSWORD,
                            Files.readString(cluster.dir().resolve("cluster-secret")));
        }
    }
}
