package io.cleave.tests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
    private static Call put(long value, long start, long end, long version) {
        return Call.write(value, Call.ANY, start).answered(new Call.Result.Applied(version > 1, version), end);
    }

    private static Call get(long value, long start, long end, long version) {
        return Call.read(start).answered(new Call.Result.Seen(value, version), end);
    }

    private static boolean holds(Call... history) {
        return Linearizability.unexplained(List.of(history)).isEmpty();
    }

    @Test
    void aReadDuringAWriteMaySeeEitherValueButNeverGoesBack() {
        assertThat(holds(put(1, 0, 1, 1), put(2, 2, 9, 2), get(1, 3, 4, 1), get(2, 5, 6, 2)))
                .isTrue();
        assertThat(holds(put(1, 0, 1, 1), put(2, 2, 9, 2), get(2, 3, 4, 2), get(1, 5, 6, 1)))
                .isFalse();
    }

    @Test
    void aLostOrDoubledWriteIsFound() {
        assertThat(holds(put(1, 0, 1, 1), put(2, 2, 3, 2), get(1, 4, 5, 1))).isFalse();
        assertThat(holds(put(1, 0, 1, 1), put(2, 2, 3, 3))).isFalse();
    }

    @Test
    void anUnansweredWriteMayTakeEffectLateOrNeverButOnlyOnce() {
        Call unanswered = Call.write(2, Call.ANY, 2);
        assertThat(holds(put(1, 0, 1, 1), unanswered, get(1, 4, 5, 1))).isTrue();
        assertThat(holds(put(1, 0, 1, 1), unanswered, put(3, 4, 5, 2), get(2, 6, 7, 3)))
                .isTrue();
        assertThat(holds(put(1, 0, 1, 1), unanswered, get(2, 3, 4, 2), put(3, 5, 6, 3), get(2, 7, 8, 4)))
                .isFalse();
    }

    @Test
    void ofTwoConditionalWritesOnOneValueOnlyOneApplies() {
        Call winner = Call.write(2, 1, 2).answered(new Call.Result.Applied(true, 2), 5);
        Call rival = Call.write(3, 1, 3);
        assertThat(holds(put(1, 0, 1, 1), winner, rival.answered(new Call.Result.Conflict(), 6)))
                .isTrue();
        assertThat(holds(put(1, 0, 1, 1), winner, rival.answered(new Call.Result.Applied(true, 3), 6)))
                .isFalse();
    }
}
