package io.cleave.node.shard.repository;

import io.cleave.node.cluster.files.DurableFiles;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.lucene.util.IOUtils;

/** Blobs as files, in a folder that every data node sees. */
record FolderBlobs(Path root) implements Blobs {
    /** A file is written here, where no listing of another folder shows it, and then moved. */
    static final String DRAFTS = "drafts";

    @Override
    public void put(String name, byte[] content) throws IOException {
        Path file = path(name);
        DurableFiles.createFolder(file.resolveSibling(""));
        DurableFiles.write(
                file,
                DurableFiles.createFolder(path(DRAFTS))
                        .resolve(UUID.randomUUID().toString()),
                content);
    }

    @Override
    public Optional<byte[]> get(String name) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(path(name)));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    @Override
    public List<Listed> list(String folder) throws IOException {
        if (!Files.isDirectory(root)) {
            throw new NoSuchFileException(
                    root.toString(),
                    null,
                    "the repository's folder is missing; mount it, or add the repository again to start afresh");
        }
        List<Listed> listed = new ArrayList<>();
        Files.walkFileTree(path(folder), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                listed.add(new Listed(
                        root.relativize(file).toString(),
                        attributes.lastModifiedTime().toInstant(),
                        null));
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                return failure instanceof NoSuchFileException
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, failure);
            }
        });
        return listed;
    }

    @Override
    public void delete(String name) throws IOException {
        Path file = path(name);
        Path folder = file.resolveSibling("");
        if (Files.deleteIfExists(file)) {
            IOUtils.fsync(folder, true);
            // Each segment has a folder. The top ones stay, since other processes write to them at any time.
            if (root.relativize(folder).getNameCount() > 1
                    && DurableFiles.list(folder).isEmpty()) {
                Files.delete(folder);
            }
        }
    }

    private Path path(String name) throws IOException {
        Path path = root.resolve(name).normalize();
        if (!path.startsWith(root)) {
            throw new IOException("[%s] lies outside the repository".formatted(name));
        }
        return path;
    }
}
