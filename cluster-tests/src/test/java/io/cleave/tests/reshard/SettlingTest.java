package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.BulkLoad;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SettlingTest {
    private static final String NAME = "settled";

    private final LocalCluster cluster = LocalCluster.shared();

    @Test
    @Tag("long")
    void anIdleCollectionReturnsTheDiskThatItsReshardsTook() {
        BulkLoad load = new BulkLoad(cluster, NAME, 2);
        load.start();
        load.awaitBulks(60);
        load.stop();
        cluster.node(1).post("/" + NAME + "/_flush", null).ok();
        awaitAtRest();
        // A merge can delete a file while it is being counted.
        long before = await().ignoreExceptions().until(this::diskUse, bytes -> bytes > 0);

        cluster.reshard(NAME, 16);
        cluster.reshard(NAME, 3);

        Layouts.assertWhole(cluster, NAME, 3, 1);
        awaitAtRest();
        await().atMost(Layouts.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(diskUse()).isLessThanOrEqualTo(before * 12 / 10));
        load.assertEachAcknowledgedOnce();
        cluster.node(1).delete("/" + NAME).ok();
    }

    @Test
    void everyCopyIsCompactedOnceWritesStop() {
        cluster.node(1).create(NAME, 1, 1, Map.of());
        // Fewer than Lucene would merge by itself.
        for (int segment = 0; segment < 7; segment++) {
            cluster.node(1).addNoise(NAME, 100);
            cluster.node(1).post("/" + NAME + "/_refresh", null).ok();
        }

        await().atMost(Layouts.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(Layouts.coreFolders(cluster, NAME))
                        .hasSize(2)
                        .allSatisfy(core -> {
                            try (Stream<Path> files = Files.walk(core)) {
                                assertThat(files.filter(file -> file.toString().endsWith(".si")))
                                        .hasSizeBetween(1, 3);
                            }
                        }));
        assertThat(cluster.node(2).count(NAME)).isEqualTo(700);
        cluster.node(1).delete("/" + NAME).ok();
    }

    /** No core has anything left to settle, or any log that a commit has not covered. */
    private void awaitAtRest() {
        await().atMost(Layouts.PATIENCE)
                .until(() -> Layouts.shards(cluster, NAME).stream()
                        .flatMap(shard -> shard.findValues("size").stream())
                        .allMatch(size -> !size.required("settling").asBoolean()
                                && size.required("log_bytes").asLong() == 0));
    }

    /** As {@code du} counts: a file with several links only once. */
    private long diskUse() {
        Map<Object, Long> sizes = new HashMap<>();
        for (Path core : Layouts.coreFolders(cluster, NAME)) {
            try (Stream<Path> files = Files.walk(core)) {
                for (Path file : files.toList()) {
                    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                    sizes.put(attributes.fileKey(), attributes.size());
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }
}
