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

        LongSummaryStatistics sizes = ranges.stream()
                .mapToLong(range -> (long) range.max() - range.min())
                .summaryStatistics();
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

    @Property(tries = 200, seed = "3")
    void anyRangeIsReadBackFromItsTextAndItsStoredForm(@ForAll long one, @ForAll long other) {
        HashRange range = new HashRange(Math.min(one, other), Math.max(one, other));

        assertThat(HashRange.parse(range.toString())).isEqualTo(range);
        assertThat(HashRange.of(range.stored())).isEqualTo(range);
    }

    @Property(tries = 200, seed = "4")
    void aCutGivesEachDocumentOfItsRoutingValueToOneSide(
            @ForAll String routing, @ForAll String id, @ForAll @IntRange(min = 1) int at) {
        long cut = HashRange.ofRouting(routing).first() + 2L * at;
        int hash = HashRange.hash(routing);

        assertThat(new HashRange(Long.MIN_VALUE, cut - 1).contains(hash, id))
                .isEqualTo(HashRange.point(hash, id) < cut)
                .isNotEqualTo(new HashRange(cut, Long.MAX_VALUE).contains(hash, id));
    }
}
