package io.cleave.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs programs to their end. */
public final class Commands {
    private Commands() {}

    public static String run(String... command) {
        return run(new ProcessBuilder(command));
    }

    /** What it printed, after asserting success. */
    public static String run(ProcessBuilder builder) {
        try {
            // A file and no pipe, which the processes that it leaves running would hold open.
            Path output = Files.createTempFile("cleave-test-", ".out");
            int status = builder.redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start()
                    .onExit()
                    .join()
                    .exitValue();
            String printed = Files.readString(output);
            Files.delete(output);
            assertThat(status)
                    .as("the status of %s, which printed:%n%s", builder.command(), printed)
                    .isZero();
            return printed;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
