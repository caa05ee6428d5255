package io.cleave.node.cluster.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.files.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/** The node's folder, which this process alone holds for as long as it runs. */
@Component
public final class NodeFolder implements Closeable {
    private static final String ID_FORMAT = "cleave-folder-1 ";

    private final Path path;
    private final FileChannel lock;
    private final String id;

    @Autowired
    public NodeFolder(NodeProperties properties) throws IOException {
        this(Path.of(properties.dir()));
    }

    public NodeFolder(Path folder) throws IOException {
        path = DurableFiles.createFolder(folder.toAbsolutePath());
        // Also what holds documents and credentials, in case the folder itself is a mount point that root owns.
        Stream.of(path, path.resolve("cores"), path.resolve("topology")).forEach(PrivateFiles::restrict);
        lock = FileChannel.open(path.resolve("node.lock"), CREATE, WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new IllegalStateException("Another data node is using the folder %s".formatted(path));
        }
        Path idFile = path.resolve("folder-id");
        if (Files.notExists(idFile)) {
            DurableFiles.write(idFile, (ID_FORMAT + UUID.randomUUID()).getBytes(UTF_8));
        }
        String stored = Files.readString(idFile);
        if (!stored.startsWith(ID_FORMAT)) {
            throw new IllegalStateException("%s is not in a format that this version reads".formatted(idFile));
        }
        id = stored.substring(ID_FORMAT.length()).strip();
    }

    public Path path() {
        return path;
    }

    /** Made with the folder, so that two processes with one name are told apart. */
    public String id() {
        return id;
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
