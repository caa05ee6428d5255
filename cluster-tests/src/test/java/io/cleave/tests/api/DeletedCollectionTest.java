package io.cleave.tests.api;

import static io.cleave.tests.wide.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Work that is under way when its collection is deleted, made again or replaced. */
class DeletedCollectionTest {
    private static final String SLOWLY = "wait_for_completion=false&requests_per_second=1";
    private static final JsonNode ALL = json("{query: {match_all: {}}}");

    private final Api node = LocalCluster.shared().node(1);

    private void fill(String collection, String age) {
        node.put("/" + collection, json("{settings: {number_of_shards: 1, number_of_replicas: 0}}"))
                .ok();
        String lines = IntStream.range(0, 4)
                .mapToObj(id ->
                        json("{index: {_id: '%d'}}".formatted(id)) + "\n" + json("{age: '%s'}".formatted(age)) + "\n")
                .collect(Collectors.joining());
        assertThat(node.post("/%s/_bulk?refresh".formatted(collection), lines)
                        .ok()
                        .get("errors")
                        .asBoolean())
                .isFalse();
    }

    /** Returns once the first batch is written. */
    private String start(String path, Object body) {
        String task = "/_tasks/" + node.post(path, body).ok().get("task").asString();
        await().until(() -> Stream.of("created", "updated", "deleted")
                .anyMatch(result ->
                        node.get(task).ok().at("/task/status/" + result).asInt() > 0));
        return task;
    }

    private String end(String task) {
        return node.get(task + "?wait_for_completion=true&timeout=2m").ok().toString();
    }

    private long count(String collection, String age) {
        node.count(collection);
        return node.get("/%s/_count?q=age:%s".formatted(collection, age))
                .ok()
                .get("count")
                .asLong();
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "update"})
    void aTaskLeavesANewCollectionOfTheSameNameAlone(String verb) {
        String name = "again-" + verb;
        fill(name, "old");
        String task = start("/%s/_%s_by_query?scroll_size=2&%s".formatted(name, verb, SLOWLY), ALL);
        node.delete("/" + name).ok();
        fill(name, "new");

        assertThat(end(task)).contains("index_not_found_exception");
        assertThat(count(name, "new")).isEqualTo(4);
    }

    @Test
    void aReindexDoesNotMakeItsDestinationAgain() {
        fill("again-source", "old");
        String task = start(
                "/_reindex?" + SLOWLY, json("{source: {index: 'again-source', size: 2}, dest: {index: 'again-copy'}}"));
        node.delete("/again-copy").ok();

        assertThat(end(task)).contains("index_not_found_exception");
        assertThat(node.get("/again-copy").status()).isEqualTo(404);
    }

    @Test
    void aTaskOverAPatternGoesOnWithoutADeletedMember() {
        fill("member-1", "old");
        fill("member-2", "old");
        String task =
                start("/member-*/_delete_by_query?scroll_size=2&wait_for_completion=false&requests_per_second=2", ALL);
        node.delete("/member-1").ok();
        fill("member-1", "new");

        assertThat(end(task)).doesNotContain("exception");
        assertThat(count("member-*", "old")).isZero();
        assertThat(count("member-*", "new")).isEqualTo(4);
    }

    @Test
    @Tag("long")
    void aTaskLeavesAReplacementAlone() {
        fill("replaced", "old");
        fill("replacement", "new");
        String task = start(
                "/replaced/_update_by_query?scroll_size=2&wait_for_completion=false&requests_per_second=0.1", ALL);
        LocalCluster.shared()
                .rebalance(
                        "action=REBALANCE&scaling_strategy=SMART_MERGE_DISTRIBUTED&collection=replacement&dest_collection=replaced&replace=true&num_shards=2")
                .ok();

        assertThat(end(task)).contains("index_not_found_exception").doesNotContain("NullPointer");
        assertThat(count("replaced", "new")).isEqualTo(4);
    }

    @Test
    void noRequestFailsBecauseAMemberIsDeletedAndWrittenAgain() {
        fill("churn-kept", "old");
        node.put("/_index_template/churn", json("""
                {index_patterns: 'churn-made*', template: {settings: {number_of_shards: 2, number_of_replicas: 0}}}""")).ok();
        AtomicBoolean done = new AtomicBoolean();
        List<CompletableFuture<Void>> users = Stream.<Supplier<Answer>>of(
                        () -> node.put("/churn-made/_doc/1", json("{age: 'new'}")),
                        () -> node.post("/churn-made/_update/2", json("{doc: {n: 1}, doc_as_upsert: true}")),
                        () -> LocalCluster.shared().node(2).get("/churn-*/_search"),
                        () -> node.post("/churn-*/_refresh", null),
                        () -> node.post("/churn-*/_forcemerge?max_num_segments=1", null),
                        () -> node.get("/_cat/count/churn-*?format=json"),
                        () -> node.get("/churn-*/_field_caps?fields=*"),
                        () -> node.get("/churn-*/_stats"))
                .map(request -> CompletableFuture.runAsync(
                        () -> {
                            while (!done.get()) {
                                request.get().ok();
                                LockSupport.parkNanos(5_000_000);
                            }
                        },
                        Thread::startVirtualThread))
                .toList();
        try {
            for (int round = 0; round < Integer.getInteger("rounds", 6); round++) {
                await().atMost(Layouts.PATIENCE)
                        .until(() -> users.stream().anyMatch(CompletableFuture::isDone)
                                || node.delete("/churn-made").status() == 200);
            }
        } finally {
            done.set(true);
        }

        users.forEach(CompletableFuture::join);
    }

    @Test
    void largeDocumentsMakeSmallBatches() {
        node.put("/heavy", json("{settings: {number_of_shards: 1, number_of_replicas: 0}, mappings: {enabled: false}}"))
                .ok();
        String line = "{\"index\":{}}\n{\"text\":\"%s\"}\n".formatted("x".repeat(1 << 20));
        node.post("/heavy/_bulk?refresh", line.repeat(12)).ok();

        JsonNode answer = node.post("/heavy/_update_by_query", ALL).ok();

        assertThat(answer.get("updated").asInt()).isEqualTo(12);
        assertThat(answer.get("batches").asInt()).isEqualTo(3);
        node.delete("/heavy").ok();
    }
}
