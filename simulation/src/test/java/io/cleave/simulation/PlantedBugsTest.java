package io.cleave.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cleave.simulation.history.History;
import java.io.File;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The simulation is only worth its bugs found, so it is run on copies of the product that each have one. */
@Tag("long")
class PlantedBugsTest {
    private static final Path SOURCES =
            Path.of("..", "data-node", "src", "main", "java", "io", "cleave", "node", "shard");
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final int MOST_HISTORIES = 200;

    record Bug(String name, String file, String right, String wrong) {
        @Override
        public String toString() {
            return name;
        }
    }

    static Stream<Bug> bugs() {
        return Stream.of(
                new Bug("a replica answers before its fsync", "replica/ReplicaLog.java", "log.sync(log.last());", ""),
                new Bug(
                        "a retry is not recognised",
                        "primary/Writer.java",
                        "receipt.sequence() == batch.id().sequence()",
                        "receipt.sequence() > batch.id().sequence()"),
                new Bug(
                        "a new shard serves before it has the seals",
                        "primary/Primary.java",
                        " && ledger.holdsSealsOf(shard.sources())",
                        ""),
                new Bug(
                        "a write is not checked against a remap",
                        "primary/Writer.java",
                        "if (remapper != null && source != null) {",
                        "if (false) {"),
                new Bug(
                        "a refresh does not wait for the replicas",
                        "primary/Primary.java",
                        "leases.outlast(link -> link.installed() >= sequence);",
                        ""),
                new Bug(
                        "a primary never checks that it still leads",
                        "primary/Leases.java",
                        "if (leadsUntil.hasPassed()) {",
                        "if (false) {"));
    }

    @ParameterizedTest
    @MethodSource("bugs")
    void isFound(Bug bug, @TempDir Path folder) throws Exception {
        String source = Files.readString(SOURCES.resolve(bug.file));
        assertThat(source).containsOnlyOnce(bug.right);
        Path changed = Files.writeString(
                folder.resolve(Path.of(bug.file).getFileName()), source.replace(bug.right, bug.wrong));
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "-proc:none",
                                "-cp",
                                CLASS_PATH,
                                changed.toString(),
                                "-d",
                                folder.toString()))
                .isZero();

        List<URL> classes = new ArrayList<>(List.of(folder.toUri().toURL()));
        for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
            classes.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader planted =
                new URLClassLoader(classes.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(planted);
            Constructor<?> history = planted.loadClass(History.class.getName()).getConstructor(long.class);
            long start = System.nanoTime();
            Throwable found = catchThrowable(() -> {
                for (long seed = 0; seed < MOST_HISTORIES; seed++) {
                    assertThat(((Supplier<?>) history.newInstance(seed)).get()).isNotNull();
                }
            });
            assertThat(found).hasMessageContaining("breaks a promise");
            System.out.printf(
                    "%s: found in %d s, as %.300s%n",
                    bug,
                    Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                    found.getMessage().replace('\n', ' '));
        } finally {
            Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
        }
    }
}
