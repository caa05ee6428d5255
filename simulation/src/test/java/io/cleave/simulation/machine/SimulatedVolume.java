package io.cleave.simulation.machine;

import io.cleave.node.cluster.files.Volume;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Collection;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.NIOFSDirectory;
import org.apache.lucene.store.NoLockFactory;

/** Takes the product's syncs to the {@link SimulatedDisk}, whose folders are durable at once. */
public final class SimulatedVolume implements Volume {
    @Override
    public void syncFile(Path file) throws IOException {
        SimulatedDisk.sync(file);
    }

    @Override
    public void syncFile(Path file, FileChannel channel, boolean withMetadata) throws IOException {
        channel.force(withMetadata);
        SimulatedDisk.sync(file);
    }

    @Override
    public void syncFolder(Path folder) {}

    @Override
    public Directory segments(Path folder, BooleanSupplier preloads) throws IOException {
        return new NIOFSDirectory(folder, NoLockFactory.INSTANCE) {
            @Override
            public void sync(Collection<String> names) throws IOException {
                for (String name : new TreeSet<>(names)) {
                    SimulatedDisk.sync(folder.resolve(name));
                }
            }

            @Override
            public void syncMetaData() {}
        };
    }
}
