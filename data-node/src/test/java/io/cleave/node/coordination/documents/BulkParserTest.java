package io.cleave.node.coordination.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.support.json.Json;
import io.cleave.node.coordination.documents.BulkParser.Parsed;
import io.cleave.node.storage.document.Write;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.Test;

class BulkParserTest {
    private static List<Parsed> parse(String body) {
        // Within a larger array, as a body that arrived in chunks is.
        byte[] padded = ("xx" + body + "yy").getBytes(UTF_8);
        BulkParser parser = new BulkParser(new BytesRef(padded, 2, padded.length - 4), Map.of("_index", "books"), null);
        return Stream.generate(parser::next).takeWhile(Objects::nonNull).toList();
    }

    private static Item item(Parsed parsed) {
        return ((Parsed.Valid) parsed).item();
    }

    @Property(tries = 200, seed = "1")
    void idsAndSourcesComeThroughUnchanged(
            @ForAll @Size(max = 8) List<@StringLength(min = 1, max = 20) String> ids, @ForAll boolean carriageReturns) {
        String newline = carriageReturns ? "\r\n" : "\n";
        List<String> sources = ids.stream()
                .map(id -> Json.MAPPER.writeValueAsString(Map.of("text", id)))
                .toList();
        StringBuilder body = new StringBuilder();
        for (int position = 0; position < ids.size(); position++) {
            body.append(Json.MAPPER.writeValueAsString(Map.of("index", Map.of("_id", ids.get(position)))))
                    .append(newline)
                    .append(sources.get(position))
                    .append(newline);
        }
        List<Write> writes = parse(body.toString()).stream()
                .map(parsed -> item(parsed).write())
                .toList();

        assertThat(writes).map(Write::id).isEqualTo(ids);
        assertThat(writes).map(write -> write.source().utf8ToString()).isEqualTo(sources);
    }

    @Test
    void aFaultWithinAnItemLeavesTheOthers() {
        List<Parsed> parsed = parse("""
                {"index":{"pipeline":{"a":1}}}
                {}
                {"delete":{}}
                {"update":{"_id":"1"}}
                {"doc":
                {"index":{"_id":"1","version":3}}
                {}
                {"delete":{"_id":12345678901234567890}}
                """);

        assertThat(parsed).hasSize(5);
        assertThat(parsed.subList(0, 4)).allMatch(Parsed.Invalid.class::isInstance);
        assertThat(item(parsed.getLast()).write().id()).isEqualTo("12345678901234567890");
    }

    @Test
    void aLineThatIsNoActionIsRefusedByItsNumber() {
        assertThatThrownBy(() -> parse("{\"delete\":{\"_id\":\"1\"}}\n\n{\"title\":\"a\"}\n"))
                .hasMessageContaining("line [3]")
                .hasMessageContaining("[title]");
        assertThatThrownBy(() -> parse("{\"index\":{}}\n")).hasMessageContaining("no line with the document");
    }

    @Test
    void anUpdateMergesObjectsAndKeepsTheDigitsOfNumbers() {
        Update update = item(parse("""
                {"update":{"_id":"1"}}
                { "detect_noop" : true , "_source":"a", "doc" : {"a":{"c":null},"list":[3]} }
                """).getFirst()).update();

        BytesRef merged = update.applyTo(new BytesRef("{\"n\":-0.0,\"m\":1.10e2,\"a\":{\"b\":1},\"list\":[1,2]}"));

        assertThat(merged.utf8ToString())
                .isEqualTo("{\"n\":-0.0,\"m\":1.10e2,\"a\":{\"b\":1,\"c\":null},\"list\":[3]}");
        assertThat(update.applyTo(merged)).isNull();
        assertThat(update.show(merged).utf8ToString()).isEqualTo("{\"a\":{\"b\":1,\"c\":null}}");
    }
}
