package io.cleave.control.console;

import io.cleave.control.config.ControlSettings;
import io.cleave.control.placement.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import org.springframework.util.FileSystemUtils;
import org.springframework.web.multipart.MultipartFile;

/** Keeps uploaded files in the control plane's private folder, and keeps them from filling its disk. */
@Component
final class Uploads {
    private static final int MEGABYTES = 500;
    private static final int LONGEST_NAME = 100;

    private final Path root;
    private final Semaphore room = new Semaphore(MEGABYTES);

    Uploads(ControlSettings settings) {
        root = Path.of(settings.dir(), "waiting-uploads").toAbsolutePath();
    }

    /** No session outlives its process, so nobody waits for what one that was killed has left. */
    @EventListener(ApplicationReadyEvent.class)
    void clear() {
        FileSystemUtils.deleteRecursively(root.toFile());
    }

    Upload keep(MultipartFile sent) throws IOException {
        int megabytes = (int) Math.ceilDiv(sent.getSize(), 1 << 20);
        Path folder = Files.createTempDirectory(Files.createDirectories(root), "");
        if (!room.tryAcquire(megabytes)) {
            Files.delete(folder);
            throw Refusal.of("there are %d MB of files waiting to be loaded. Try again later, or use ./cleave load."
                    .formatted(MEGABYTES));
        }
        Path file = folder.resolve(safeName(sent));
        Upload upload = new Upload(file, () -> room.release(megabytes));
        try {
            sent.transferTo(file);
        } catch (IOException failure) {
            upload.discard();
            throw failure;
        }
        return upload;
    }

    /** The name shows in messages, and its ending tells the format. */
    private static String safeName(MultipartFile sent) {
        String safe = String.valueOf(sent.getOriginalFilename()).replaceAll("[^\\w.-]", "_");
        // The loader would read a name that starts with a dash as an option.
        safe = safe.substring(Math.max(0, safe.length() - LONGEST_NAME)).replaceFirst("^[.-]*", "");
        return safe.isEmpty() ? "file" : safe;
    }
}
