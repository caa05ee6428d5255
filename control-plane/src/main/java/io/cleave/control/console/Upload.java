package io.cleave.control.console;

import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.util.FileSystemUtils;

/** A file that waits in a folder of its own between its preview and its load. It goes when it leaves its session. */
final class Upload implements HttpSessionBindingListener {
    private final Path file;
    private final Runnable freeRoom;
    private final AtomicBoolean inUse = new AtomicBoolean();

    Upload(Path file, Runnable freeRoom) {
        this.file = file;
        this.freeRoom = freeRoom;
    }

    Path folder() {
        return Objects.requireNonNull(file.getParent());
    }

    String name() {
        return file.getFileName().toString();
    }

    /** Differs for each upload, also of one file. */
    String id() {
        return folder().getFileName().toString();
    }

    /** False while another request has it, as one from a second tab may. */
    boolean claim() {
        return inUse.compareAndSet(false, true);
    }

    void release() {
        inUse.set(false);
    }

    @Override
    public void valueUnbound(HttpSessionBindingEvent event) {
        discard();
    }

    void discard() {
        FileSystemUtils.deleteRecursively(folder().toFile());
        freeRoom.run();
    }
}
