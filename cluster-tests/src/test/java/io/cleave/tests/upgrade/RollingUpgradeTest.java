package io.cleave.tests.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.testing.Postgres;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Release;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import io.cleave.tests.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The next release is this one with its levels raised, which the JVM is made to load in place of the built ones. */
@Tag("long")
class RollingUpgradeTest {
    private static final int OLD = Levels.OWN.highest();
    private static final String FINALIZE = "action=FINALIZE_UPGRADE";

    @Test
    void anUpgradeAcrossALevelAndItsRollbackFailNoRequest(@TempDir Path folder) throws IOException {
        String next = nextRelease(folder);
        try (LocalCluster cluster =
                        LocalCluster.start(3, "--database", Postgres.newDatabase(), "--control-planes", "2");
                Traffic traffic = new Traffic(cluster, "books", 2, 1, 1)) {
            restart(cluster, traffic, next, cluster.controlPlaneNames());
            restart(cluster, traffic, next, List.of("node-1", "node-2"));
            assertThat(cluster.rebalance(FINALIZE).text()).contains("do not speak level " + (OLD + 1), "node-3");
            cluster.reshard("books", 3);
            restart(cluster, traffic, next, List.of("node-3"));
            assertThat(level(cluster)).isEqualTo(OLD);

            restart(cluster, traffic, "", cluster.processes().reversed());
            cluster.reshard("books", 2);

            restart(cluster, traffic, next, cluster.processes());
            cluster.rebalance(FINALIZE).ok();
            assertThat(level(cluster)).isEqualTo(OLD + 1);
            cluster.reshard("books", 1);

            traffic.clients().avoiding("node-1", () -> {
                cluster.stop("node-1");
                cluster.setJavaOptions("");
                assertThatThrownBy(cluster::up)
                        .hasMessageContaining(
                                "node-1 speaks levels %s, and the cluster is at level %d", Levels.OWN, OLD + 1);
                cluster.setJavaOptions(next);
                cluster.up();
            });
            Layouts.assertWhole(cluster, "books", 1, 1);
        }
    }

    private static int level(Cluster cluster) {
        return cluster.rebalance("action=CLUSTERSTATUS")
                .ok()
                .at("/cluster/level")
                .asInt();
    }

    private static void restart(Cluster cluster, Traffic traffic, String release, List<String> processes) {
        cluster.setJavaOptions(release);
        for (String process : processes) {
            traffic.clients().avoiding(process, () -> {
                cluster.stop(process);
                traffic.awaitProgress(5);
                cluster.up();
            });
            cluster.node(1).awaitGreen("books");
        }
    }

    /** The JVM option that runs it. */
    private static String nextRelease(Path folder) throws IOException {
        Path source = Files.writeString(
                folder.resolve("Release.java"), """
                package %s;
                public final class Release {
                    public static int lowestLevel() { return %d; }
                    public static int highestLevel() { return %d; }
                }""".formatted(Release.class.getPackageName(), OLD, OLD + 1));
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, "-d", folder.toString(), source.toString()))
                .isZero();
        return "-Xbootclasspath/a:" + folder;
    }
}
