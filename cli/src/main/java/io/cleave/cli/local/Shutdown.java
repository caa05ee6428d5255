package io.cleave.cli.local;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Stops processes: politely, and by force if that takes too long. */
final class Shutdown {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(20);

    private Shutdown() {}

    /** Returns how many were running. The control planes go first, so that none sees a node die and fails it over. */
    static int stop(List<ProcessFolder> processes) throws IOException, InterruptedException {
        Map<Boolean, List<ProcessFolder>> isNode = processes.stream()
                .collect(Collectors.partitioningBy(process -> process.name().startsWith("node-")));
        return stopTogether(requireNonNull(isNode.get(false))) + stopTogether(requireNonNull(isNode.get(true)));
    }

    private static int stopTogether(List<ProcessFolder> processes) throws IOException, InterruptedException {
        List<ProcessHandle> running = processes.stream()
                .flatMap(process -> process.running().stream())
                .toList();
        running.forEach(ProcessHandle::destroy);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (ProcessFolder process : processes) {
            while (process.running().isPresent()) {
                if (System.nanoTime() > deadline) {
                    process.running().ifPresent(ProcessHandle::destroyForcibly);
                }
                Thread.sleep(POLL);
            }
            Files.deleteIfExists(process.pidFile());
        }
        return running.size();
    }
}
