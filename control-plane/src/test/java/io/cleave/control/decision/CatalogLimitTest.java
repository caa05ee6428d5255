package io.cleave.control.decision;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.control.Fixtures;
import io.cleave.control.state.Draft;
import io.cleave.model.control.Vitals;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatalogLimitTest {
    private static final long HEAP = 64 << 20;

    private final Draft draft = Fixtures.draft(List.of(Fixtures.node("small", "zone")), List.of());
    private final CatalogLimit limit = new CatalogLimit(_ -> new Vitals(HEAP, 0, Map.of()), 100 * HEAP);

    private void change(Runnable edit) {
        Topology before = draft.topology();
        edit.run();
        limit.check(before, draft.topology());
    }

    private void add(int number, int kilobytes) {
        change(() -> draft.putEntry("template/" + number, Map.of("text", "x".repeat(kilobytes << 10))));
    }

    @Test
    void theSmallestHeapBoundsTheCatalogButNeverStopsItShrinking() {
        add(0, 100);
        assertThatThrownBy(() -> IntStream.range(1, 200).forEach(number -> add(number, 100)))
                .hasMessageContainingAll("small", "a quarter of its heap");
        draft.putEntry("template/more", Map.of("text", "x".repeat(1 << 20)));
        assertThatCode(() -> change(() -> draft.removeEntry("template/0"))).doesNotThrowAnyException();
    }

    @Test
    void oneValueHasALimitOfItsOwn() {
        assertThatThrownBy(() -> add(0, 2000)).hasMessageContaining("a sixty-fourth of the heap of small");
    }
}
