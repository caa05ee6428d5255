package io.cleave.tests.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.hash.HashRange;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SkewTest {
    private static final String NAME = "skewed";

    private final LocalCluster cluster = LocalCluster.shared();

    @Test
    void documentsRoutedIntoOneCornerStillGiveEqualShards() {
        Api node = cluster.node(1);
        node.create(NAME, 1, 0, Map.of());
        HashRange corner = HashRange.ALL.split(8).getFirst();
        String bulk = IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> "tenant-" + n)
                .filter(tenant -> corner.contains(HashRange.ofRouting(tenant)))
                .limit(3000)
                .map("{\"index\":{\"routing\":\"%s\"}}\n{}\n"::formatted)
                .collect(Collectors.joining());
        node.post("/" + NAME + "/_bulk?refresh=true", bulk).ok();
        // The node samples its hashes after the refresh, and until it has reported them a plan has the even ranges.
        String dryRun = "action=REBALANCE&scaling_strategy=AUTO_SHARD&dry_run=true&num_shards=3&collection=" + NAME;
        String evenRange = HashRange.ALL.split(3).getFirst().toString();
        await().atMost(Layouts.PATIENCE)
                .until(() -> !cluster.rebalance(dryRun).ok().toString().contains(evenRange));

        cluster.reshard(NAME, 3);

        await().untilAsserted(() -> assertThat(Layouts.shards(cluster, NAME))
                .hasSize(3)
                .allSatisfy(shard -> assertThat(Layouts.coreOf(shard, true)
                                .at("/size/documents")
                                .asLong())
                        .isBetween(950L, 1050L)));
        node.delete("/" + NAME).ok();
    }
}
