package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** A local cluster's folder, held by one command at a time. What it keeps, only its owner can read. */
final class ClusterFolder implements AutoCloseable {
    private static final int FORMAT = 2;
    private static final String MEMORY = "cluster.json";
    private static final String OWN_NAMES =
            "(control-plane|node)-\\d+|backups|lock|password|cluster-secret|tls\\.(crt|key)|curl\\.conf|cluster\\.json";

    /**
     * What the folder remembers.
     *
     * @param formed whether the nodes have ever joined, after which they belong to that database
     */
    record Memory(int format, Layout layout, boolean formed, Sample.State sample) {
        Memory(Layout layout, boolean formed, Sample.State sample) {
            this(FORMAT, layout, formed, sample);
        }
    }

    private final Path path;
    private final FileChannel lock;

    private ClusterFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Waits for any other command that is working in the folder. */
    static ClusterFolder open(Path given) throws IOException {
        if (Files.exists(given) && !Files.isDirectory(given)) {
            throw new CommandException(given + " is not a folder");
        }
        Path path = Files.createDirectories(given).toRealPath();
        closeToOthers(path);
        FileChannel lock = FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        lock.lock();
        return new ClusterFolder(path, lock);
    }

    /** A folder that also holds other things, such as a home folder, stays as it is around the cluster's own. */
    private static void closeToOthers(Path path) throws IOException {
        List<Path> children;
        try (Stream<Path> listed = Files.list(path)) {
            children = listed.toList();
        }
        List<Path> own = children.stream()
                .filter(child -> child.getFileName().toString().matches(OWN_NAMES))
                .toList();
        boolean isDedicated = own.size() == children.size();
        for (Path each : isDedicated ? List.of(path) : holdsCluster(path) ? own : List.<Path>of()) {
            if (Files.isDirectory(each) && Files.getOwner(each).getName().equals(System.getProperty("user.name"))) {
                Files.setPosixFilePermissions(each, PosixFilePermissions.fromString("rwx------"));
            }
        }
    }

    static boolean holdsCluster(Path path) {
        return Files.exists(path.resolve(MEMORY));
    }

    Path path() {
        return path;
    }

    Optional<Memory> recall() throws IOException {
        Optional<String> text = read(MEMORY);
        try {
            if (text.isPresent()
                    && JsonMapper.shared().readTree(text.get()).path("format").asInt(0) != FORMAT) {
                throw new CommandException(path.resolve(MEMORY) + " was written by another version of Cleave");
            }
            return text.map(json -> JsonMapper.shared().readValue(json, Memory.class));
        } catch (JacksonException damaged) {
            // The parser's message could quote the database's password.
            throw new CommandException(path.resolve(MEMORY) + " is damaged");
        }
    }

    void remember(Memory memory) throws IOException {
        write(MEMORY, JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(memory));
    }

    /** Every process that has a folder here, the control planes first. */
    List<ProcessFolder> processes() throws IOException {
        try (Stream<Path> children = Files.list(path)) {
            return children.filter(child -> child.getFileName().toString().matches("(control-plane|node)-\\d+"))
                    .sorted()
                    .map(ProcessFolder::new)
                    .toList();
        }
    }

    Optional<String> read(String name) throws IOException {
        return Files.exists(path.resolve(name)) ? Optional.of(Files.readString(path.resolve(name))) : Optional.empty();
    }

    void write(String name, String text) throws IOException {
        // A temporary file is made for its owner alone.
        Path draft = Files.createTempFile(path, name, null);
        Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
        Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
