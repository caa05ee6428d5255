package io.cleave.node.storage.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class SettlingPolicyTest {
    @Test
    void theSegmentsOfALoadBecomeOneUpToTheLargestGroup() {
        assertThat(SettlingPolicy.compactable(new long[] {1, 9, 10, 10, 11}, 100))
                .isEqualTo(5);
        assertThat(SettlingPolicy.compactable(new long[] {1, 9, 10, 10, 11}, 35))
                .isEqualTo(4);
    }

    @Test
    void smallWritesLeaveALargeSegmentAlone() {
        assertThat(SettlingPolicy.compactable(new long[] {1, 1, 900}, 1000)).isZero();
        assertThat(SettlingPolicy.compactable(new long[] {1, 1, 1, 900}, 1000)).isEqualTo(3);
    }

    @Property(seed = "5")
    void aPauseAfterEveryWriteCostsOneRewriteForEachDoubling(
            @ForAll @Size(min = 1, max = 300) List<@LongRange(min = 1, max = 1000) Long> writes) {
        List<Long> segments = new ArrayList<>();
        long rewritten = 0;
        for (long size : writes) {
            segments.add(size);
            Collections.sort(segments);
            List<Long> group = segments.subList(
                    0,
                    SettlingPolicy.compactable(
                            segments.stream().mapToLong(each -> each).toArray(), Long.MAX_VALUE));
            long merged = group.stream().mapToLong(each -> each).sum();
            if (merged > 0) {
                group.clear();
                segments.add(merged);
            }
            rewritten += merged;
        }
        double total = writes.stream().mapToDouble(each -> each).sum();

        assertThat((double) rewritten)
                .isLessThanOrEqualTo(writes.stream()
                        .mapToDouble(size -> size * Math.log(total / size) / Math.log(2))
                        .sum());
    }
}
