package io.cleave.model.topology;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LevelsTest {
    private static Topology at(int level) {
        return new Topology(
                "cluster",
                9,
                "hash",
                Map.of(),
                Map.of(),
                Map.of(),
                Set.of(),
                Map.of(Levels.ENTRY, Map.of(Levels.ENTRY, level)));
    }

    @Test
    void aProcessIsRefusedByNameOnEitherSideOfItsLevels() {
        Levels spoken = Levels.parse(new Levels(2, 3).toString(), "node-1");
        assertThatNoException()
                .isThrownBy(() -> List.of(2, 3).forEach(level -> spoken.requireLevelOf(at(level), "node-1")));
        assertThatThrownBy(() -> spoken.requireLevelOf(at(1), "node-1"))
                .hasMessageContainingAll("node-1 speaks levels 2-3", "level 1", "older release");
        assertThatThrownBy(() -> spoken.requireLevelOf(at(4), "node-1"))
                .hasMessageContainingAll("level 4", "newer release");
        assertThatThrownBy(() -> Levels.parse("", "node-1")).hasMessageContaining("node-1 names no levels");
    }

    @Test
    void aFeatureOfAHigherLevelIsRefusedByName() {
        assertThatNoException().isThrownBy(() -> Levels.require(at(2), 2, "a remap"));
        assertThatThrownBy(() -> Levels.require(at(1), 2, "a remap"))
                .hasMessageContainingAll("a remap needs level 2", "FINALIZE_UPGRADE");
    }
}
