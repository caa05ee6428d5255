package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** The journey by keyboard alone, through a standby control plane, on PostgreSQL, with TLS and an S3 repository. */
@Tag("long")
@EnabledIf(
        value = "io.cleave.tests.backup.Seaweed#isInstalled",
        disabledReason = "it needs SeaweedFS's weed on the PATH")
class ProductionConsoleTest extends Journey {
    private static final int COLLECTIONS = 500;

    @Override
    Site open(Path scratch) throws IOException {
        return Site.likeProduction(scratch);
    }

    @Nested
    @Order(6)
    class WithManyCollections extends Chapter {
        WithManyCollections() {
            super(ProductionConsoleTest.this.site);
        }

        @Test
        void everyPageCopesAndOneCollectionIsFound() {
            cluster.up();
            IntStream.range(0, COLLECTIONS)
                    .forEach(number -> api.put(
                                    "/customer-events-eu-west-%03d?wait_for_active_shards=0".formatted(number),
                                    Map.of("settings", Map.of("number_of_shards", 1, "number_of_replicas", 0)))
                            .ok());
            api.awaitGreen("customer-*");

            tour("many");
            browser.open("/collections")
                    .awaitText(".pager", "of 503")
                    .type("filter", "west-377")
                    .press("Filter")
                    .press("customer-events-eu-west-377")
                    .awaitText(".verdict", "Green")
                    .shoot("many-collection");
            browser.open("/rebalance/reshard")
                    .type("collection", "customer-*")
                    .type("num_shards", "2")
                    .press("Preview")
                    .awaitText("#preview", "490 more collections")
                    .shoot("many-preview");
            assertThat(site.console.meter("cleave_leader")).isZero();
        }
    }
}
