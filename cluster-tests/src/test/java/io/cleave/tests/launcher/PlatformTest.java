package io.cleave.tests.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the launcher does on a machine unlike this one, whose programs are stood in for by scripts. */
class PlatformTest {
    @TempDir
    Path dir;

    private Map<String, String> pathWith(String program, String output) throws IOException {
        Path script = Files.writeString(dir.resolve(program), "#!/bin/sh\necho '%s'\n".formatted(output));
        assertThat(script.toFile().setExecutable(true)).isTrue();
        return Map.of("PATH", dir + ":" + System.getenv("PATH"));
    }

    /** The flags with which a node's JVM starts. Without its settings, it then stops. */
    private String nodeFlagsOn(String system) throws IOException {
        String path = pathWith("uname", system).get("PATH");
        return Shell.run(Map.of("PATH", path, "JDK_JAVA_OPTIONS", "-XX:+PrintCommandLineFlags"), "../cleave", "node")
                .out();
    }

    @Test
    void anOlderMavenIsRefusedByName() throws IOException {
        Shell.Result refused = Shell.run(pathWith("mvn", "Apache Maven 3.9.11 (3e54c93a)"), "../cleave", "chaos");

        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err())
                .isEqualTo("cleave: found Maven 3.9.11 on the PATH. Install Apache Maven 3.10 or later.");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void onlyLinuxIsAskedForHugePages() throws IOException {
        assertThat(nodeFlagsOn("Linux")).contains("+UseTransparentHugePages");
        assertThat(nodeFlagsOn("Darwin")).contains("+UseG1GC").doesNotContain("HugePages");
    }
}
