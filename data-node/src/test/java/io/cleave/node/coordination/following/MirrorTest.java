package io.cleave.node.coordination.following;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.mapping.MappingJson;
import io.cleave.engine.support.json.Json;
import io.cleave.model.definition.Definition;
import java.util.Map;
import java.util.TreeMap;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    private static Map<String, Object> mapping(String properties) {
        return MappingJson.merge(
                Map.of(),
                Map.of(),
                Json.readObject(new BytesRef(
                        "{'properties': {%s}}".formatted(properties).replace('\'', '"'))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
    'a': {'type': 'flattened'}                   | 'a': {'properties': {'b': {'type': 'long'}}} | false
    'a': {'properties': {'b': {'type': 'long'}}} | 'a': {'type': 'flattened'}                   | false
    'a': {'type': 'keyword', 'ignore_above': 9}  | 'a': {'type': 'keyword', 'ignore_above': 5}  | true
    """)
    void itGainsNewFieldsAndKeepsWhatARemapMadeItsOwn(String own, String leaders, boolean remapped) {
        String more = ", 'more': {'type': 'long'}";
        assertThat(Mirror.merged(Map.of(), mapping(own), mapping(leaders + more), remapped))
                .isEqualTo(mapping(own + more));
    }

    @Test
    void anObjectGainsTheFieldsOfANestedOne() {
        String field = "'properties': {'b': {'type': 'long'}}";
        assertThat(Mirror.merged(
                        Map.of(),
                        mapping("'a': {'type': 'object'}"),
                        mapping("'a': {'type': 'nested', %s}".formatted(field)),
                        false))
                .isEqualTo(mapping("'a': {%s}".formatted(field)));
    }

    @Test
    void aRemappedFollowerGainsMultiFields() {
        String title = "'title': {'type': 'text', %s 'fields': {%s}}";
        String raw = "'raw': {'type': 'keyword'}";
        String both = raw + ", 'length': {'type': 'token_count', 'analyzer': 'standard'}";
        String own = "'analyzer': 'english',";
        assertThat(Mirror.merged(
                        Map.of(), mapping(title.formatted(own, raw)), mapping(title.formatted("", both)), true))
                .isEqualTo(mapping(title.formatted(own, both)));
    }
}
