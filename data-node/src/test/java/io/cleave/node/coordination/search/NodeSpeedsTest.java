package io.cleave.node.coordination.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;

class NodeSpeedsTest {
    private static final List<String> COPIES = List.of("slow", "quick");

    @Test
    void aNodeIsPassedOverWhileItIsSlowAndTriedAgainLater() {
        NodeSpeeds speeds = new NodeSpeeds();
        assertThat(speeds.quickOf(COPIES)).isEqualTo(COPIES);

        Runnable answered = speeds.asked("slow");
        await().until(() -> speeds.quickOf(COPIES).equals(List.of("quick")));
        assertThat(speeds.quickOf(List.of("slow"))).as("the last copy").containsExactly("slow");

        answered.run();
        await().until(() -> speeds.quickOf(COPIES).equals(COPIES));
    }
}
