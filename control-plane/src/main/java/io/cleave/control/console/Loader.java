package io.cleave.control.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.control.access.Callers;
import io.cleave.control.config.Tls;
import io.cleave.control.placement.Refusal;
import io.cleave.model.access.Authenticator;
import io.cleave.ui.UploadReport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/**
 * Runs {@code cleave load} as the user who is logged in. It is a process of its own with a small heap, so that no file can harm the
 * control plane.
 */
@Component
final class Loader {
    /** As long as the user's delegated credentials last. */
    private static final Duration LIMIT = Duration.ofMinutes(5);

    /** One loader runs at a time, so that a container's limit of memory can allow for it. The others wait in line. */
    private static final Duration TURN_WAIT = Duration.ofMinutes(1);

    private static final int DOCUMENTS_SHOWN = 5;
    private static final int NOTES_SHOWN = 20;
    private static final int LONGEST_LINE = 2000;
    private static final int BYTES_READ = 1 << 16;

    /** The exit codes of a load that went through, with or without rejected records. */
    private static final Set<Integer> FINISHED = Set.of(0, 3);

    private static final String TOO_LONG =
            "It was stopped after %d minutes, and what it had loaded stays. Use ./cleave load, which has no limit."
                    .formatted(LIMIT.toMinutes());

    private final String home;
    private final DataApi data;
    private final Authenticator authenticator;
    private final Tls tls;
    private final Semaphore turn = new Semaphore(1, true);

    Loader(@Value("${cleave.home:}") String home, DataApi data, Authenticator authenticator, Tls tls) {
        this.home = home;
        this.data = data;
        this.authenticator = authenticator;
        this.tls = tls;
    }

    /** The options are those of the command line, each with its value after an equals sign. */
    UploadReport run(Upload upload, List<String> options, boolean preview) throws IOException, InterruptedException {
        if (home.isEmpty()) {
            throw Refusal.of(
                    "this control plane was not started by the launcher, so it cannot find the loader; set cleave.home");
        }
        if (!turn.tryAcquire(TURN_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
            throw Refusal.of("the console is busy with other files. Yours is kept: try again in a few minutes.");
        }
        try {
            if (Files.notExists(upload.folder())) {
                throw Refusal.of("the file has been loaded or replaced meanwhile");
            }
            Path notes = upload.folder().resolve(".notes");
            Process process = command(upload, options, preview)
                    .redirectError(notes.toFile())
                    .start();
            try (InputStream out = process.getInputStream();
                    InputStream said = Files.newInputStream(notes)) {
                CompletableFuture<Process> ended = process.onExit().orTimeout(LIMIT.toMillis(), TimeUnit.MILLISECONDS);
                // By its handle, since the process's own method would close the output that is being read.
                var _ = ended.whenComplete((_, _) -> process.toHandle().destroyForcibly());
                byte[] result = out.readNBytes(BYTES_READ);
                // A preview prints every document, and only the first are wanted.
                boolean failed = result.length < BYTES_READ && !FINISHED.contains(process.waitFor());
                return new UploadReport(
                        failed,
                        lines(result, DOCUMENTS_SHOWN),
                        ended.isCompletedExceptionally()
                                ? List.of(TOO_LONG)
                                : lines(said.readNBytes(BYTES_READ), NOTES_SHOWN));
            } finally {
                process.destroyForcibly();
            }
        } finally {
            turn.release();
        }
    }

    private ProcessBuilder command(Upload upload, List<String> options, boolean preview) throws IOException {
        List<String> command = new ArrayList<>(List.of(Path.of(home, "cleave").toString(), "load", upload.name()));
        command.addAll(options);
        data.liveNodes().stream().limit(3).forEach(node -> command.add("--url=" + data.urlOf(node)));
        if (preview) {
            command.add("--dry-run");
        }
        Optional<String> trusted = tls.trustedAsPem();
        if (trusted.isPresent()) {
            command.add("--ca-cert=" + Files.writeString(upload.folder().resolve(".trusted"), trusted.get()));
        }
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(upload.folder().toFile());
        // It gets none of this process's secrets.
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JDK_JAVA_OPTIONS",
                        "-Xmx192m -Dstderr.encoding=UTF-8",
                        // Without it, the loader would garble each letter of its options that is not ASCII.
                        "LC_ALL",
                        "C.UTF-8",
                        "CLEAVE_NO_BUILD",
                        "1",
                        "CLEAVE_AUTHORIZATION",
                        authenticator.delegate(Callers.current())));
        return builder;
    }

    private static List<String> lines(byte[] text, int most) {
        return new String(text, UTF_8)
                .lines()
                .filter(line -> !line.startsWith("NOTE: Picked up"))
                .limit(most)
                .map(line -> line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "…" : line)
                .map(line -> line.replaceFirst("^cleave: ", ""))
                .toList();
    }
}
