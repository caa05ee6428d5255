package io.cleave.model.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class HashSpreadTest {
    @Example
    void withoutCustomRoutingTheRangesAreEven() {
        HashSpread spread = new HashSpread(
                HashRange.ALL.split(2).stream()
                        .map(range -> new HashSpread.Part(range, 600, List.of()))
                        .toList(),
                true);
        assertThat(spread.split(3)).isEqualTo(HashRange.ALL.split(3)).allMatch(range -> spread.weightIn(range) == 400);
    }

    @Example
    void aHashWithHalfOfTheBytesIsCutIfItMayBeAndOtherwiseGetsAShardToItself() {
        List<Integer> quantiles = Stream.concat(
                        HashRange.ALL.split(100).stream().map(HashRange::max), Collections.nCopies(100, 7).stream())
                .sorted()
                .toList();
        HashSpread spread = new HashSpread(List.of(new HashSpread.Part(HashRange.ALL, 2000, quantiles)), true);

        assertThat(spread.split(4).stream().map(spread::weightIn)).allMatch(bytes -> Math.abs(bytes - 500) < 20);
        assertThat(spread.split(2)).as("a value no larger than a shard").noneMatch(HashRange::cutsValue);
        assertThat(new HashSpread(List.of(new HashSpread.Part(HashRange.ALL, 2000, quantiles)), false)
                        .split(3).stream().map(spread::weightIn))
                .satisfiesExactly(
                        bytes -> assertThat(bytes).isBetween(480L, 520L),
                        bytes -> assertThat(bytes).isBetween(980L, 1020L),
                        bytes -> assertThat(bytes).isBetween(480L, 520L));
    }

    @Property(tries = 100, seed = "1")
    void bytesCrowdedIntoOneCornerAreSharedOutEvenly(
            @ForAll long seed, @ForAll @IntRange(min = 2, max = 16) int parts) {
        List<Integer> hashes =
                new Random(seed).ints(256, 0, 1 << 24).sorted().boxed().toList();

        List<HashRange> ranges =
                new HashSpread(List.of(new HashSpread.Part(HashRange.ALL, 1 << 20, hashes)), true).split(parts);

        assertThat(ranges)
                .allSatisfy(range -> assertThat(hashes.stream()
                                .filter(hash -> range.contains(hash, "id"))
                                .count())
                        .isBetween(256L / parts - 1, 256L / parts + 2));
    }

    @Property(tries = 200, seed = "2")
    void anySpreadGivesTheCountAskedForAndTilesTheSpace(
            @ForAll List<Integer> hashes, @ForAll @IntRange(min = 1, max = 64) int parts) {
        var part = new HashSpread.Part(
                HashRange.ALL, 1000, hashes.stream().sorted().toList());

        assertThat(new HashSpread(List.of(part), parts % 2 == 0).split(parts))
                .hasSize(parts)
                .matches(ranges -> HashRange.tile(List.copyOf(ranges)));
    }
}
