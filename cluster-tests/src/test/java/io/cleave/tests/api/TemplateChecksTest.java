package io.cleave.tests.api;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A template, a mapping or an analyser that could not work is refused when it is stored, and not when it is used. */
class TemplateChecksTest {
    private static final String ANALYSER = "settings: {analysis: {analyzer: {checked: {type: 'simple'}}}}";
    private static final String ANALYSED = "mappings: {properties: {t: {type: 'text', analyzer: 'checked'}}}";
    private static final String UPDATEABLE = """
            settings: {analysis: {filter: {alike: {type: 'synonym', synonyms: ['a, b'], updateable: true}},
                       analyzer: {%s: {tokenizer: 'standard', filter: ['alike']}}}}""";

    private final Api node = LocalCluster.shared().node(1);

    @SuppressWarnings("AnnotateFormatMethod")
    private Answer put(String path, String body, Object... values) {
        return node.put(path, json(body.formatted(values)));
    }

    private static void assertRefused(Answer answer, String cause) {
        assertThat(answer.status()).as(answer.text()).isEqualTo(400);
        assertThat(answer.text()).contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            mappings: {properties: {a: {type: 'nonsense'}}} | nonsense
            mappings: {properties: {a: {type: 'date', format: 'bad['}}} | Invalid format
            mappings: {properties: {a: {type: 'text', analyzer: 'nowhere'}}} | nowhere
            settings: {analysis: {analyzer: {a: {tokenizer: 'nowhere'}}}} | nowhere
            aliases: {'a,b': {}} | a,b
            """)
    void aFaultyTemplateOfAnyKindIsRefused(String part, String cause) {
        assertRefused(put("/_template/faulty", "{index_patterns: 'faulty-*', %s}", part), cause);
        assertRefused(put("/_component_template/faulty", "{template: {%s}}", part), cause);
        assertRefused(put("/_index_template/faulty", "{index_patterns: 'faulty-*', template: {%s}}", part), cause);
    }

    @Test
    void aLegacyTemplateMayLeanOnAnotherWhichMustThenStay() {
        put("/_template/lender", "{index_patterns: 'lean-*', %s}", ANALYSER).ok();
        put("/_template/borrower", "{index_patterns: 'lean-logs-*', order: 1, %s}", ANALYSED)
                .ok();

        assertRefused(put("/_template/wider", "{index_patterns: 'lea*', %s}", ANALYSED), "checked");
        assertRefused(put("/_template/lender", "{index_patterns: 'other-lean-*', %s}", ANALYSER), "[borrower]");
        assertRefused(
                put(
                        "/_template/narrow",
                        "{index_patterns: 'lean-*-x', settings: {'mapping.total_fields.limit': 1}, mappings: {properties: {u: {type: 'long'}}}}"),
                "total fields");
        assertRefused(node.delete("/_template/lender"), "[borrower]");
        node.delete("/_template/lender,borrower").ok();
    }

    @Test
    void aComponentMayNotBreakTheTemplatesThatUseIt() {
        put("/_component_template/lender", "{template: {%s}}", ANALYSER).ok();
        put("/_component_template/borrower", "{template: {%s}}", ANALYSED).ok();
        put(
                        "/_index_template/composed",
                        "{index_patterns: 'composed-*', data_stream: {}, composed_of: ['lender', 'borrower']}")
                .ok();

        assertRefused(put("/_component_template/lender", "{template: {}}"), "[composed]");
        assertRefused(
                put(
                        "/_component_template/borrower",
                        "{template: {mappings: {properties: {'@timestamp': {type: 'long'}}}}}"),
                "must be a date");
        node.delete("/_index_template/composed").ok();
        node.delete("/_component_template/lender,borrower").ok();
    }

    @Test
    void anUpdateableFilterServesOnlySearches() {
        String settings = UPDATEABLE.formatted("checked");

        assertRefused(put("/updateable", "{%s, %s}", settings, ANALYSED), "updateable");
        assertRefused(put("/updateable", "{%s}", UPDATEABLE.formatted("default")), "updateable");
        assertRefused(
                put("/_template/updateable", "{index_patterns: 'updateable-*', %s, %s}", settings, ANALYSED),
                "updateable");
        put(
                        "/updateable",
                        "{%s, mappings: {properties: {s: {type: 'text', analyzer: 'standard', search_analyzer: 'checked'}}}}",
                        settings)
                .ok();
        assertRefused(put("/updateable/_mapping", "{properties: {t: {type: 'text', analyzer: 'checked'}}}"), "[t]");
    }
}
