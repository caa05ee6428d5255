package io.cleave.node.cluster.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.load.Effort;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class HeavyHittersTest {
    @Property(tries = 20, seed = "1")
    void findsTheHeavyKeysAmongAnyNumberInBoundedMemory(@ForAll long seed) {
        HeavyHitters<Integer> hitters = new HeavyHitters<>(64);
        Random random = new Random(seed);
        long[] heavy = new long[3];
        for (int request = 0; request < 50_000; request++) {
            int key = random.nextInt(4) == 0 ? random.nextInt(3) : 3 + request;
            hitters.add(key, new Effort(10, 0, 1, 0));
            heavy[Math.min(key, 2)] += key < 3 ? 10 : 0;
            assertThat(hitters.size()).isLessThanOrEqualTo(64);
        }

        assertThat(hitters.heaviest(3))
                .hasSize(3)
                .allSatisfy(share ->
                        assertThat(share.effort().micros()).isBetween(heavy[share.of()] * 95 / 100, heavy[share.of()]));
    }
}
