package io.cleave.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import io.cleave.cli.client.Reply;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScrollPageTest {
    private static ScrollPage read(String answer) {
        return ScrollPage.read(new Reply(URI.create("http://127.0.0.1"), 200, answer.replace('\'', '"')), "books");
    }

    @Test
    void aSourceKeepsItsDigitsAndEscapesOnOneLine() {
        String source = "{'price': 1.10,\n'big': 1e400, 'text': 'é\\n😀', 'hits': {'hits': [{}]}, 'timed_out': true}";
        ScrollPage page = read(
                "{'_scroll_id': 's', 'hits': {'hits': [{'_id': 'a', '_source': %s, '_routing': 'r', 'sort': [0]}, {'_id': 'b', '_source': {}}]}}"
                        .formatted(source));

        assertThat(page.scrollId()).isEqualTo("s");
        assertThat(page.documents())
                .containsExactly(
                        new Document(
                                new Place("books/a", 0),
                                "a",
                                "r",
                                source.replace('\'', '"').replace('\n', ' ')),
                        new Document(new Place("books/b", 0), "b", null, "{}"));
    }

    @Test
    void aPartialAnswerIsNotTakenForTheEnd() {
        assertThatThrownBy(() -> read("{'_shards': {'failed': 1}, 'hits': {'hits': []}}"))
                .hasMessageContaining("only a part of books");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aScrollHasVectorsWhetherOrNotItsSourceHidesThem(boolean hides) {
        URI server = URI.create("http://127.0.0.1");
        ScrollPage page = ScrollPage.first(
                search -> {
                    boolean asks = Map.of("exclude_vectors", false).equals(search.get("_source"));
                    String answer = "{\"hits\": {\"hits\": [{\"_id\": \"a\", \"_source\": %s}]}}"
                            .formatted(hides && !asks ? "{}" : "{\"v\": [1]}");
                    return asks && !hides
                            ? new Reply(server, 400, "Unknown key for a VALUE_BOOLEAN in [exclude_vectors].")
                            : new Reply(server, 200, answer);
                },
                Map.of("size", 1),
                "books");
        assertThat(page.documents()).containsExactly(new Document(new Place("books/a", 0), "a", null, "{\"v\": [1]}"));
    }
}
