package io.cleave.node.cluster.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.BooleanSupplier;
import org.apache.lucene.store.Directory;

/** How files are made durable, and how Lucene opens them. A simulation provides its own as a service. */
public interface Volume {
    Volume MACHINE = ServiceLoader.load(Volume.class, Volume.class.getClassLoader())
            .findFirst()
            .orElseGet(LocalVolume::new);

    void syncFile(Path file) throws IOException;

    /** Syncs through the channel that wrote the file. Its length is synced with or without the metadata. */
    void syncFile(Path file, FileChannel channel, boolean withMetadata) throws IOException;

    void syncFolder(Path folder) throws IOException;

    /** A folder of segments. While {@code preloads} says so, each file is read into memory as it is opened. */
    Directory segments(Path folder, BooleanSupplier preloads) throws IOException;

    static Directory segmentsIn(Path folder) throws IOException {
        return MACHINE.segments(folder, () -> false);
    }
}
