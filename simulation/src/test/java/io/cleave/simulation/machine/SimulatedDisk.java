package io.cleave.simulation.machine;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/** Files in memory, of which it knows how much has been synced. */
public final class SimulatedDisk {
    private static final Configuration UNIX = Configuration.unix().toBuilder()
            .setAttributeViews("basic", "owner", "posix", "unix")
            .setDefaultAttributeValue("posix:permissions", "rwx------")
            .setBlockSize(1024)
            .setMaxSize(100L << 30)
            .setMaxCacheSize(0)
            .build();
    private static final Map<FileSystem, Map<Object, Long>> SYNCED_BYTES = new WeakHashMap<>();

    private final Path root = Jimfs.newFileSystem(UNIX).getPath("/node");

    public SimulatedDisk() {
        SYNCED_BYTES.put(root.getFileSystem(), new HashMap<>());
    }

    public Path root() {
        return root;
    }

    /** Takes a while, and covers only what had been written when it began. */
    static void sync(Path file) throws IOException {
        BasicFileAttributes written = Files.readAttributes(file, BasicFileAttributes.class);
        Scheduler scheduler = Scheduler.current();
        scheduler.sleep(scheduler.between(Duration.ofNanos(50_000), Duration.ofMillis(scheduler.oneIn(50) ? 300 : 5)));
        SYNCED_BYTES.get(file.getFileSystem()).put(written.fileKey(), written.size());
    }

    /** What is left after a power cut: of each file, what was synced and perhaps some more. */
    public SimulatedDisk afterPowerCut(Random random) throws IOException {
        SimulatedDisk left = new SimulatedDisk();
        Map<Object, Long> synced = SYNCED_BYTES.get(root.getFileSystem());
        Map<Object, Path> copies = new HashMap<>();
        // Names are random, so one draw decides for all files.
        double keptShare = random.nextBoolean() ? 0 : random.nextDouble();
        if (Files.notExists(root)) {
            return left;
        }
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.toList()) {
                Path copy = left.root.resolve(file.toString());
                BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
                if (found.isDirectory()) {
                    Files.createDirectories(copy);
                } else if (copies.containsKey(found.fileKey())) {
                    Files.createLink(copy, copies.get(found.fileKey()));
                } else {
                    long safe = Math.min(found.size(), synced.getOrDefault(found.fileKey(), 0L));
                    long kept = safe + (long) (keptShare * (found.size() - safe));
                    copies.put(found.fileKey(), Files.write(copy, Arrays.copyOf(Files.readAllBytes(file), (int) kept)));
                    SYNCED_BYTES
                            .get(copy.getFileSystem())
                            .put(
                                    Files.readAttributes(copy, BasicFileAttributes.class)
                                            .fileKey(),
                                    kept);
                }
            }
        }
        return left;
    }
}
