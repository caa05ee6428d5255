package io.cleave.control.store;

import io.cleave.control.config.ControlSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The control plane's own folder. Its lock proves that no other running process has this folder's id. */
@Component
final class Folder implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Folder.class);
    private static final int STICKY = 1 << 9;

    private final Path path;
    private final FileChannel lock;
    private final String id;

    Folder(ControlSettings settings) throws IOException {
        path = Files.createDirectories(Path.of(settings.dir()).toAbsolutePath());
        // Also the embedded database, in case the folder itself is a mount point that root owns.
        restrict(path);
        restrict(path.resolve("topology.mv.db"));
        lock = FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new IOException("another control plane is running in " + path);
        }
        Path stored = path.resolve("id");
        if (!Files.exists(stored) || Files.size(stored) == 0) {
            Files.writeString(stored, UUID.randomUUID().toString());
        }
        id = Files.readString(stored);
    }

    /** Leaves it to its owner alone, unless it is a folder that everybody shares, such as /tmp. */
    private static void restrict(Path path) {
        try {
            if (Files.exists(path) && ((int) Files.getAttribute(path, "unix:mode") & STICKY) == 0) {
                Files.setPosixFilePermissions(
                        path, PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
            }
        } catch (IOException failure) {
            log.warn("could not close {} to other users: {}", path, failure.toString());
        }
    }

    Path path() {
        return path;
    }

    String id() {
        return id;
    }

    /** Makes the names of the folder's files durable, which syncing a file does not. */
    void sync() {
        try (FileChannel folder = FileChannel.open(path)) {
            folder.force(true);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
