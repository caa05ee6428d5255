package io.cleave.node.rest.search;

import static io.cleave.node.rest.search.SearchCluster.SHARED;
import static io.cleave.node.rest.search.SearchCluster.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Searches of several collections, one of which is deleted under them. */
class DeletedMemberTest {
    private static final List<String> DOCUMENTS =
            IntStream.range(0, 10).mapToObj("{n: %d}"::formatted).toList();

    @BeforeEach
    void create() {
        for (String name : List.of("daily-1", "daily-2")) {
            SHARED.create(name, 3, "{n: {type: 'long'}}", DOCUMENTS);
            SHARED.alias(name, "days", "{}");
        }
    }

    @AfterEach
    void delete() {
        Stream.of("daily-1", "daily-2")
                .filter(name -> SHARED.collection(name) != null)
                .forEach(SHARED::delete);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "daily-*/_search",
                "days/_search?search_type=dfs_query_then_fetch",
                "days/_search?scroll=1s",
                "daily-1,daily-2/_search?ignore_unavailable=true"
            })
    void aSearchGoesOnWithoutIt(String path) {
        SHARED.beforeNextRequest.set(() -> SHARED.delete("daily-1"));

        assertThat(SHARED.call("POST /" + path, "{size: 20}").at("/hits/hits").findValuesAsString("_index"))
                .hasSize(10)
                .containsOnly("daily-2");
    }

    @Test
    void aSearchThatNamesItFails() {
        SHARED.beforeNextRequest.set(() -> SHARED.delete("daily-1"));

        assertThatThrownBy(() -> SHARED.search("daily-1,daily-2", "")).hasMessageContaining("no such index [daily-1]");
    }

    @Test
    void aScrollGoesOnUntilNoCollectionIsLeft() {
        JsonNode first = SHARED.call("POST /days/_search?scroll=1m", "{size: 4, sort: 'n'}");
        String next = "{scroll_id: '%s'}".formatted(first.get("_scroll_id").asString());

        SHARED.beforeNextRequest.set(() -> SHARED.delete("daily-1"));
        assertThat(ids(SHARED.call("POST /_search/scroll", next))).containsExactly(2, 3, 4, 5);

        SHARED.delete("daily-2");
        assertThatThrownBy(() -> SHARED.call("POST /_search/scroll", next)).hasMessageContaining("was deleted");
        SHARED.call("DELETE /_search/scroll", next);
    }
}
