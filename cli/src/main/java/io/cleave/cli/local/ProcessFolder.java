package io.cleave.cli.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** One process's folder: its data, its logs, and the file {@code pid}. */
record ProcessFolder(Path path) {
    private static final Pattern TROUBLE =
            Pattern.compile("^(?:Caused by: |Error|Invalid |Too small |\\S+ +(?:ERROR|WARN) .*? : )");

    String name() {
        return path.getFileName().toString();
    }

    /** The JVM argument that marks a process as this folder's. */
    String mark() {
        return "-Dcleave.dir=" + path;
    }

    Path pidFile() {
        return path.resolve("pid");
    }

    /** Rolled over by size. */
    Path log() {
        return path.resolve("cleave.log");
    }

    /** What the JVM itself prints; emptied at each start. */
    Path output() {
        return path.resolve("jvm.log");
    }

    /** The process, if it runs. One that has merely inherited the number lacks the mark, and so does a zombie. */
    Optional<ProcessHandle> running() {
        return lines(pidFile()).stream()
                .filter(line -> line.matches("\\d{1,18}"))
                .findFirst()
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .filter(process -> process.info().arguments().stream()
                        .flatMap(Arrays::stream)
                        .anyMatch(mark()::equals));
    }

    /** The last complaint in the logs, and where to read more. */
    String lastWords() {
        for (Path file : List.of(output(), log())) {
            List<String> lines = lines(file);
            for (int index = lines.size() - 1; index >= 0; index--) {
                if (TROUBLE.matcher(lines.get(index)).find()) {
                    return "%s (see %s)"
                            .formatted(
                                    lines.get(index)
                                            .replaceFirst("^\\S+ +(ERROR|WARN) .*? : ", "")
                                            .strip(),
                                    file);
                }
            }
        }
        return "see " + log();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.exists(file)
                    ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
                            .lines()
                            .toList()
                    : List.of();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
