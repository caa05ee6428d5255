package io.cleave.node.cluster.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HostTest {
    private static final long GB = 1L << 30;

    @Test
    void eachShortcomingIsNamedAloneWithItsCure() {
        assertThat(new Host(65_535, 262_144, 64 * GB, 0, 31 * GB).warnings()).isEmpty();
        assertThat(new Host(1024, 262_144, 8 * GB, 0, GB).warnings())
                .singleElement()
                .asString()
                .contains("1024 files", "ulimit");
        assertThat(new Host(65_535, 65_530, 8 * GB, 0, GB).warnings())
                .singleElement()
                .asString()
                .contains("vm.max_map_count");
        assertThat(new Host(65_535, 262_144, 8 * GB, GB, GB).warnings())
                .singleElement()
                .asString()
                .contains("swapped out");
        assertThat(new Host(65_535, 262_144, 8 * GB, 0, 6 * GB).warnings())
                .singleElement()
                .asString()
                .contains("page cache");
        assertThat(new Host(65_535, 262_144, 256 * GB, 0, 40 * GB).warnings())
                .singleElement()
                .asString()
                .contains("32gb");
    }
}
