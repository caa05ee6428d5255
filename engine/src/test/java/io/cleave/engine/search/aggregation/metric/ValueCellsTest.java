package io.cleave.engine.search.aggregation.metric;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ValueCellsTest {
    private static final int LIMIT = 2000;

    private static ValueCells merged(double[] numbers, int parts) {
        ValueCells all = new ValueCells(LIMIT);
        for (int part = 0; part < parts; part++) {
            ValueCells some = new ValueCells(LIMIT);
            Arrays.stream(numbers, numbers.length * part / parts, numbers.length * (part + 1) / parts)
                    .forEach(some::add);
            WireWriter out = new WireWriter();
            some.write(out);
            all.read(new WireReader(out.toBytes()));
        }
        return all;
    }

    @Property(seed = "1", tries = 60)
    void percentilesAreNearTheirRanksAndTheSameInAnyParts(
            @ForAll long seed, @ForAll @IntRange(max = 4) int shape, @ForAll @IntRange(min = 2, max = 9) int parts) {
        Random random = new Random(seed);
        double[] numbers = DoubleStream.generate(() -> switch (shape) {
                    case 0 -> random.nextGaussian();
                    case 1 -> Math.exp(5 * random.nextGaussian());
                    case 2 -> 1.7e12 + random.nextInt(86_400_000);
                    case 3 -> random.nextBoolean() ? 200 : 1000 * random.nextDouble();
                    default -> random.nextInt(100) == 0 ? random.nextLong() : 1e6 + random.nextInt(100_000);
                })
                .limit(20_000)
                .toArray();
        ValueCells whole = merged(numbers, 1);
        ValueCells pieced = merged(numbers, parts);
        Arrays.sort(numbers);
        for (double percent : new double[] {0, 1, 25, 50, 75, 99, 99.9, 100}) {
            int rank = (int) (percent / 100 * (numbers.length - 1));
            // One number that is very common shares its cell with its neighbours.
            double slack = shape == 3 ? 1 : 0;
            assertThat(pieced.at(percent))
                    .isEqualTo(whole.at(percent))
                    .isBetween(
                            numbers[Math.max(0, rank - 40)] - slack,
                            numbers[Math.min(numbers.length - 1, rank + 40)] + slack);
        }
        assertThat(whole.rankOf(numbers[18_000])).isBetween(89.8, 90.2);
    }

    @Test
    void fewDistinctNumbersAreExactHoweverManyThereAre() {
        ValueCells cells =
                merged(IntStream.range(0, 100_000).mapToDouble(i -> i % 1000).toArray(), 3);
        assertThat(cells.at(50)).isEqualTo(499.5);
        assertThat(cells.rankOf(99)).isEqualTo(10);
    }
}
