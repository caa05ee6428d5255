package io.cleave.tests.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * Repeats some work until the servers have compiled it. On a busy machine that can take over ten minutes, and a system that
 * is timed sooner shows how slowly it starts, and not how fast it runs.
 *
 * @param pids the servers' processes, if they are on this machine
 */
record WarmUp(List<Long> pids, double limitSeconds) {
    static final double SHARE_FOR_READS = 0.03;
    /** Each new collection makes some code compile again. */
    static final double SHARE_FOR_WRITES = 0.1;

    private static final double LEAST_GAIN = 1.03;

    /**
     * Returns the rate of the first round, or nothing if the limit allows no round.
     *
     * @param compilingShare the share of the servers' CPU time below which their compilers count as idle
     * @param round does the work once, and returns its rate
     */
    OptionalDouble run(double compilingShare, DoubleSupplier round) {
        long start = System.nanoTime();
        List<Path> processes =
                pids.stream().map(pid -> Path.of("/proc", pid.toString())).toList();
        List<Path> compilers = compilersOf(processes);
        List<Double> rates = new ArrayList<>();
        renice(compilers, -15);
        try {
            for (boolean warm = false; !warm && System.nanoTime() - start < limitSeconds * 1e9; ) {
                long compiling = ticks(compilers);
                long total = ticks(processes);
                double rate = round.getAsDouble();
                warm = compilers.isEmpty()
                        ? rates.stream().anyMatch(earlier -> rate < LEAST_GAIN * earlier)
                        : ticks(compilers) - compiling <= compilingShare * (ticks(processes) - total);
                rates.add(rate);
            }
        } finally {
            renice(compilers, 0);
        }
        return rates.stream().mapToDouble(Double::doubleValue).findFirst();
    }

    private static List<Path> compilersOf(List<Path> processes) {
        List<Path> compilers = new ArrayList<>();
        for (Path process : processes) {
            try (Stream<Path> threads = Files.list(process.resolve("task"))) {
                threads.filter(thread -> stat(thread).contains("CompilerThre")).forEach(compilers::add);
            } catch (IOException _) {
                throw new Endpoint.Failure(
                        "--pids names %s, which is no process on this machine".formatted(process.getFileName()));
            }
        }
        return compilers;
    }

    /** User and system time, which are the 12th and 13th fields after the name. */
    private static long ticks(List<Path> tasks) {
        return tasks.stream()
                .map(WarmUp::stat)
                .filter(stat -> !stat.isEmpty())
                .map(stat -> stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1))
                .mapToLong(fields -> Long.parseLong(fields[11]) + Long.parseLong(fields[12]))
                .sum();
    }

    /** Empty for a thread that has ended. */
    private static String stat(Path task) {
        try {
            return Files.readString(task.resolve("stat"));
        } catch (IOException _) {
            return "";
        }
    }

    /** Lets the compilers go first. Only root may, and for anyone else the warm-up takes longer. */
    private static void renice(List<Path> threads, int priority) {
        if (threads.isEmpty()) {
            return;
        }
        List<String> command = new ArrayList<>(List.of("renice", Integer.toString(priority), "-p"));
        threads.forEach(thread -> command.add(thread.getFileName().toString()));
        try {
            new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start()
                    .onExit()
                    .join();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
