package io.cleave.node.cluster.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** File changes that a power cut leaves either done or not done. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Creates or replaces a small file. */
    public static void write(Path file, byte[] content) throws IOException {
        write(file, file.resolveSibling(file.getFileName() + ".draft"), content);
    }

    /** Creates or replaces a file, by way of a draft on the same file system. */
    public static void write(Path file, Path draft, byte[] content) throws IOException {
        Files.write(draft, content);
        Volume.MACHINE.syncFile(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        Volume.MACHINE.syncFolder(file.resolveSibling(""));
    }

    /** Creates a folder and its missing parents, for their owner alone. */
    public static Path createFolder(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolder(parent);
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            Volume.MACHINE.syncFolder(parent);
        }
        return folder;
    }

    /** What a folder holds, by name. */
    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        }
    }
}
