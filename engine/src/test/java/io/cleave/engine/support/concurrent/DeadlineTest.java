package io.cleave.engine.support.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class DeadlineTest {
    /** Says whether the moment that it is given has passed. */
    static final class Sleeper {
        public static void main(String[] arguments) {
            System.out.print(new Deadline(Long.parseLong(arguments[0])).hasPassed());
        }
    }

    /** A time namespace shows its process the clocks as they are after a suspend: only the boot clock has moved on. */
    private static String hasPassedAfterSuspend(Duration wait, Duration suspend) throws IOException {
        String moment = Deadline.after(wait).toString().replaceAll("\\D", "");
        Process process = new ProcessBuilder(
                        "unshare",
                        "--map-root-user",
                        "--time",
                        "--fork",
                        "--boottime=" + suspend.toSeconds(),
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Sleeper.class.getName(),
                        moment)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        return process.inputReader().readAllAsString();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLeaseRunsOutWhileTheMachineIsSuspended() throws IOException {
        assertThat(hasPassedAfterSuspend(Duration.ofHours(1), Duration.ofHours(2)))
                .isEqualTo("true");
        assertThat(hasPassedAfterSuspend(Duration.ofHours(3), Duration.ofHours(2)))
                .isEqualTo("false");
    }
}
