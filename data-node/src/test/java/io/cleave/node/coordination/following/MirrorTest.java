package io.cleave.node.coordination.following;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.definition.Definition;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class MirrorTest {
    private static final String ANALYSIS = "index.analysis.";

    /** Takes names and values in turn. */
    private static Definition analysing(String... settings) {
        Map<String, Object> flat = new TreeMap<>();
        for (int at = 0; at < settings.length; at += 2) {
            flat.put(ANALYSIS + settings[at], settings[at + 1]);
        }
        return new Definition(1, 0, flat, Map.of("properties", Map.of("title", Map.of("type", "text"))), Map.of());
    }

    @Test
    void aFollowerKeepsItsOwnMeaningOfAName() {
        Definition own = analysing("analyzer.x.tokenizer", "standard");
        Definition leader = analysing("analyzer.x.tokenizer", "whitespace", "analyzer.x.filter", "porter_stem");
        assertThat(Mirror.withComponents(own, leader)).isEqualTo(own.settings());
    }

    @Test
    void itGainsNewAnalysersWithTheirPartsButNoOtherDefault() {
        Definition gained = analysing(
                "analyzer.y.tokenizer", "standard", "analyzer.y.filter", "short", "filter.short.type", "length");
        Map<String, Object> leaders = new TreeMap<>(gained.settings());
        leaders.put(ANALYSIS + "analyzer.default.type", "english");
        leaders.put(ANALYSIS + "analyzer.default_search.type", "english");
        assertThat(Mirror.withComponents(analysing(), gained.withSettings(0, leaders)))
                .isEqualTo(gained.settings());
    }
}
