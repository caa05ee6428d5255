package io.cleave.tests.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs commands as a user would. */
final class Shell {
    /** Standard output and standard error are kept apart. */
    record Result(int status, String out, String err) {
        String ok() {
            assertThat(status).as("%s", this).isZero();
            return out;
        }
    }

    private Shell() {}

    /** Runs the checkout's launcher on a cluster's folder. */
    static Result cleave(LocalCluster cluster, String... arguments) throws IOException {
        return run(
                Map.of(),
                Stream.of(
                                Stream.of("../cleave"),
                                Stream.of(arguments),
                                Stream.of("--dir", cluster.dir().toString()))
                        .flatMap(Function.identity())
                        .toArray(String[]::new));
    }

    static Result run(Map<String, String> environment, String... command) throws IOException {
        Process process = builder(environment, List.of(command)).start();
        process.getOutputStream().close();
        CompletableFuture<String> err = CompletableFuture.supplyAsync(
                () -> process.errorReader(UTF_8)
                        .lines()
                        .filter(line -> !line.startsWith("NOTE: Picked up"))
                        .collect(Collectors.joining("\n")),
                Thread::startVirtualThread);
        String out = process.inputReader(UTF_8).readAllAsString();
        return new Result(process.onExit().join().exitValue(), out, err.join());
    }

    static ProcessBuilder builder(Map<String, String> environment, List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(Set.of("CLEAVE_PASSWORD", "CLEAVE_API_KEY"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().putAll(environment);
        return builder;
    }
}
