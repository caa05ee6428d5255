package io.cleave.engine.schema.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.support.json.Json;
import io.cleave.model.error.CleaveException;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.lucene.document.InetAddressPoint;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.Test;

class DocumentParserTest {
    private static final Map<String, Object> SETTINGS = Map.of(
            "index.analysis.analyzer.odd.tokenizer", "keyword",
            "index.analysis.analyzer.odd.filter", List.of("split", "ngram"),
            "index.analysis.filter.split.type", "word_delimiter_graph",
            "index.analysis.filter.split.catenate_all", "true");
    private static final Mapping TYPED = Mapping.of(SETTINGS, json("""
            {'properties': {'k': {'type': 'keyword', 'copy_to': 't', 'null_value': 'none'}, 't': {'type': 'text', 'analyzer': 'keyword'}, 'odd': {'type': 'text', 'analyzer': 'odd', 'norms': false},
             'i': {'type': 'byte', 'doc_values': false}, 'f': {'type': 'half_float', 'index': false, 'ignore_malformed': true}, 'b': {'type': 'boolean', 'index': false},
             'ip': {'type': 'ip'}, 'n': {'type': 'nested'}, 'off': {'enabled': false}, 'shut': {'dynamic': 'strict'}}}"""));

    private static Map<String, Object> json(String singleQuoted) {
        return Json.readObject(new BytesRef(singleQuoted.replace('\'', '"')));
    }

    private static Mapping extended(Mapping start, BytesRef source) {
        Map<String, Object> unmapped =
                DocumentParser.parse(start, source, false).unmapped();
        return unmapped.isEmpty() ? start : extended(start.extendedBy(Map.of("properties", unmapped)), source);
    }

    private static Mapping extended(Mapping start, String singleQuoted) {
        return extended(start, new BytesRef(singleQuoted.replace('\'', '"')));
    }

    private static String object(Random random, int depth) {
        List<String> names = List.of(
                "k",
                "t",
                "odd",
                "i",
                "f",
                "b",
                "ip",
                "n",
                "off",
                "x",
                "y",
                "x.y",
                "n.x",
                "x.keyword",
                "y.",
                "_hash",
                "_seq_no.x");
        return Stream.generate(
                        () -> "\"%s\":%s".formatted(names.get(random.nextInt(names.size())), value(random, depth)))
                .limit(random.nextInt(4))
                .collect(Collectors.joining(",", "{", "}"));
    }

    private static String value(Random random, int depth) {
        List<String> scalars = List.of(
                "null",
                "1",
                "-1.5",
                "1e999999999",
                "true",
                "\"\"",
                "\"7\"",
                "\"Wi-Fi 500x\"",
                "\"1.2.3.4\"",
                "\"2020-01-01\"",
                "\"\\ud800\"",
                '"' + "é".repeat(17_000) + '"');
        return switch (random.nextInt(depth > 2 ? 4 : 6)) {
            case 4 -> object(random, depth + 1);
            case 5 -> "[%s,%s]".formatted(value(random, depth + 1), value(random, depth + 1));
            default -> scalars.get(random.nextInt(scalars.size()));
        };
    }

    @Property(tries = 20, seed = "5", shrinking = ShrinkingMode.OFF)
    void luceneIndexesWhateverIsAccepted(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Mapping mapping = TYPED;
        List<BytesRef> accepted = new ArrayList<>();
        try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig())) {
            for (int i = 0; i < 60; i++) {
                BytesRef source = new BytesRef(object(random, 0));
                if (random.nextInt(8) == 0) {
                    source.bytes[random.nextInt(source.length)] = (byte) random.nextInt();
                }
                try {
                    mapping = extended(mapping, source);
                    accepted.add(source);
                    writer.addDocuments(DocumentParser.parse(mapping, source, false)
                            .document()
                            .block());
                } catch (CleaveException refusal) {
                    assertThat(refusal.code().status()).isEqualTo(400);
                }
            }
            int documents = writer.getDocStats().numDocs;
            for (BytesRef source : accepted) {
                writer.addDocuments(
                        DocumentParser.parse(mapping, source, true).document().block());
            }
            writer.commit();
            assertThat(documents).isPositive();
            assertThat(writer.getDocStats().numDocs).isEqualTo(2 * documents);
        }
    }

    @Test
    void mapsNewFieldsAsElasticsearchDoes() {
        assertThat(extended(
                                Mapping.of(Map.of(), Map.of()),
                                "{'a.b': [null, 1], 'c': {'d': 1.5, 'e': '2020-01-01'}, 'f': '2020', 'g': null, 'h': {}, 'i': true}")
                        .json())
                .isEqualTo(json("""
                {'properties': {'a': {'properties': {'b': {'type': 'long'}}}, 'c': {'properties': {'d': {'type': 'float'}, 'e': {'type': 'date'}}},
                 'f': {'type': 'text', 'fields': {'keyword': {'type': 'keyword', 'ignore_above': 256}}}, 'h': {'type': 'object'}, 'i': {'type': 'boolean'}}}"""));
    }

    @Test
    void theFirstTemplateThatFitsDecides() {
        Mapping mapping = extended(Mapping.of(Map.of(), json("""
                {'dynamic_templates': [{'ids': {'match': '*_id', 'mapping': {'type': 'keyword'}}}, {'rest': {'match_mapping_type': 'long', 'mapping': {'type': '{dynamic_type}', 'index': false}}}]}""")), "{'user_id': 1, 'age': 2}");
        assertThat(mapping.json().get("properties"))
                .isEqualTo(json("{'user_id': {'type': 'keyword'}, 'age': {'type': 'long', 'index': false}}"));
    }

    @Test
    void namesWhatIsWrongWithADocument() {
        Map.of(
                        "{'i': 128}",
                        "out of range",
                        "{'k': 1, 'k': 2}",
                        "Duplicate",
                        "{} {}",
                        "more after the end",
                        "[]",
                        "must be a JSON object",
                        "{'_id': 1}",
                        "metadata field",
                        "{'shut': {'a': 1}}",
                        "strict",
                        "{'k': {}}",
                        "holds an object",
                        "{'n': 1}",
                        "concrete value",
                        "{'ip': '1.2'}",
                        "not an IP",
                        "{'t': '%s'}".formatted("a".repeat(40_000)),
                        "term of more than")
                .forEach((source, reason) ->
                        assertThatThrownBy(() -> extended(TYPED, source)).hasMessageContaining(reason));
        assertThatThrownBy(() -> extended(
                        TYPED,
                        new BytesRef(new byte[] {'{', '"', 'k', '"', ':', '"', (byte) 0xC0, (byte) 0x80, '"', '}'})))
                .hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> extended(
                        TYPED,
                        IntStream.range(0, 2000)
                                .mapToObj("'f%d': 1"::formatted)
                                .collect(Collectors.joining(",", "{", "}"))))
                .hasMessageContaining("total fields");
    }

    @Test
    void aRegularExpressionCannotFailInsideLucene() {
        Function<String, Mapping> replacing = replacement -> Mapping.of(
                Map.of(
                        "index.analysis.analyzer.default.char_filter",
                        "swap",
                        "index.analysis.char_filter.swap.type",
                        "pattern_replace",
                        "index.analysis.char_filter.swap.pattern",
                        "(a|b)+",
                        "index.analysis.char_filter.swap.replacement",
                        replacement),
                Map.of());
        assertThatThrownBy(() -> replacing.apply("$2")).hasMessageContaining("bad [replacement]");
        assertThatThrownBy(() -> extended(replacing.apply("$1"), "{'text': '%s'}".formatted("ab".repeat(500_000))))
                .hasMessageContaining("too long for a regular expression");
    }

    @Test
    void anUpdateMayAddButNotChangeWhatIsIndexed() {
        Function<String, Map<String, Object>> update =
                fields -> MappingJson.merge(SETTINGS, TYPED.json(), json("{'properties': %s}".formatted(fields)));
        assertThat(Mapping.of(
                                SETTINGS,
                                update.apply(
                                        "{'ip': {'type': 'ip', 'index': true, 'fields': {'raw': {'type': 'keyword'}}}, 'n.x': {'type': 'long'}}"))
                        .fields())
                .extracting(MappedField::name)
                .contains("ip.raw", "n.x", "k");
        Map.of(
                        "{'ip': {'type': 'text'}}",
                        "cannot be changed",
                        "{'i': {'type': 'byte'}}",
                        "[doc_values]",
                        "{'n': {'type': 'object'}}",
                        "cannot be changed",
                        "{'k.x': {'type': 'long'}}",
                        "cannot be changed",
                        "{'z': {'type': 'teleport'}}",
                        "teleport",
                        "{'z': {'type': 'text', 'analyzer': 'nope'}}",
                        "nope",
                        "{'z': {'type': 'long', 'boost': 2}}",
                        "boost")
                .forEach((fields, reason) ->
                        assertThatThrownBy(() -> update.apply(fields)).hasMessageContaining(reason));
    }

    @Property(seed = "6")
    void addressesSurviveTheTrip(@ForAll byte first, @ForAll byte second, @ForAll byte last) {
        String text = "%d.%d.0.%d".formatted(first & 0xFF, second & 0xFF, last & 0xFF);
        assertThat(IpAddresses.parse(text).bytes).isEqualTo(InetAddressPoint.encode(InetAddress.ofLiteral(text)));
        assertThat(IpAddresses.print(IpAddresses.parse(text))).isEqualTo(text);
        for (String broken : List.of("0" + text, text + ".1", text + ".", "256" + text.substring(text.indexOf('.')))) {
            assertThatThrownBy(() -> IpAddresses.parse(broken)).isInstanceOf(CleaveException.class);
        }
    }
}
