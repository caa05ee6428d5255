package io.cleave.node.cluster.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.IOUtils;

/** The operating system's files. */
final class LocalVolume implements Volume {
    @Override
    public void syncFile(Path file) throws IOException {
        IOUtils.fsync(file, false);
    }

    @Override
    public void syncFile(Path file, FileChannel channel, boolean withMetadata) throws IOException {
        channel.force(withMetadata);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        IOUtils.fsync(folder, true);
    }

    @Override
    public Directory segments(Path folder, BooleanSupplier preloads) throws IOException {
        MMapDirectory directory = new MMapDirectory(folder);
        directory.setPreload((_, _) -> preloads.getAsBoolean());
        return directory;
    }
}
