package io.cleave.model.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class HashRangeTest {
    @Example
    void theHashIsMurmur3WithSeedZero() {
        assertThat(HashRange.hash("")).isZero();
        assertThat(HashRange.hash("hello")).isEqualTo(0x248bfa47);
        assertThat(HashRange.hash("The quick brown fox jumps over the lazy dog"))
                .isEqualTo(0x2e4ff723);
    }

    @Property(tries = 200, seed = "1")
    void anySplitTilesTheSpaceEvenly(@ForAll @IntRange(min = 1, max = 1024) int parts) {
        List<HashRange> ranges = HashRange.ALL.split(parts);

        LongSummaryStatistics sizes = ranges.stream().mapToLong(HashRange::size).summaryStatistics();
        assertThat(ranges).hasSize(parts);
        assertThat(HashRange.tile(ranges)).isTrue();
        assertThat(sizes.getMax() - sizes.getMin()).isLessThanOrEqualTo(1);
    }

    @Property(tries = 100, seed = "2")
    void aGapOrAnOverlapIsNoTiling(
            @ForAll @IntRange(min = 1, max = 50) int parts, @ForAll @IntRange(max = 1000) int pick) {
        List<HashRange> gap = new ArrayList<>(HashRange.ALL.split(parts));
        List<HashRange> overlap = new ArrayList<>(gap);
        overlap.add(pick % parts, gap.remove(pick % parts));

        assertThat(HashRange.tile(gap)).isFalse();
        assertThat(HashRange.tile(overlap)).isFalse();
    }
}
