package io.cleave.model.topology;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EntryTypeTest {
    private final List<String> parsed = new ArrayList<>();
    private final EntryType<Object> type = new EntryType<>("a/", (name, json) -> {
        parsed.add(name);
        return json.getOrDefault("value", "");
    });

    private static Topology with(Map<String, Map<String, Object>> entries) {
        return new Topology("c", 1, "h", Map.of(), Map.of(), Map.of(), Set.of(), entries);
    }

    @Test
    void parsesAnEntryAgainOnlyOnceItHasChanged() {
        Map<String, Object> same = Map.of("value", 1);
        Topology first = with(Map.of("a/x", same, "a/y", Map.of("value", 2), "b/z", same));
        Topology second = with(Map.of("a/x", same, "a/y", Map.of("value", 3)));
        assertThat(type.all(first)).isEqualTo(Map.of("x", 1, "y", 2));
        assertThat(type.all(second)).isEqualTo(Map.of("x", 1, "y", 3));
        assertThat(type.named(second, "z")).isNull();
        assertThat(parsed).containsExactly("x", "y", "y");
        assertThat(type.named(first, "y")).isEqualTo(2);
    }
}
