package io.cleave.tests.memory;

import static io.cleave.tests.memory.LargeRequests.KINDS;
import static io.cleave.tests.memory.LargeRequests.MANY;
import static io.cleave.tests.memory.LargeRequests.inOwnCollection;
import static io.cleave.tests.memory.Sender.repeat;

import java.util.function.Function;

/** The large requests that run scripts, analysers or the rarer aggregations. */
final class ScriptedRequests {
    /** Makes a text of about a megabyte. */
    static final String GROWS = "String s = String.valueOf(1234567); for (int i = 0; i < 17; i++) { s = s + s } ";

    private ScriptedRequests() {}

    static void addKinds() {
        search(
                "large script fields",
                sender -> "{'size': %d, 'script_fields': {'s': {'script': '%s return s'}}}"
                        .formatted(sender.upTo(100), GROWS));
        search(
                "a sort on long scripted keys",
                sender ->
                        "{'size': %d, 'query': {'range': {'n': {'lt': 100}}}, 'sort': {'_script': {'type': 'string', 'script': '%s return s'}}}"
                                .formatted(sender.upTo(100), GROWS));
        search(
                "many long scripts",
                sender -> "{'query': {'bool': {'should': [%s]}}}"
                        .formatted(repeat(
                                sender.upTo(30),
                                "{'script': {'script': 'return false && (%s) > #'}}"
                                        .formatted(repeat(150, "doc.n.value", " + ")),
                                ",")));
        aggregation(
                "long scripted terms",
                sender ->
                        "{'terms': {'size': %d, 'script': {'source': 'doc.key.value + params.more', 'params': {'more': '%s'}}}}"
                                .formatted(sender.upTo(60_000), "x".repeat(2000)));
        aggregation(
                "a scripted metric that keeps everything",
                sender ->
                        "{'scripted_metric': {'init_script': 'state.all = []', 'map_script': 'state.all.add(doc.key.value + params.more)', 'params': {'more': '%s'}, 'combine_script': 'state.all', 'reduce_script': 'states.size()'}}"
                                .formatted("x".repeat(sender.upTo(100))));
        aggregation(
                "many combinations of terms",
                sender -> "{'multi_terms': {'size': %d, 'terms': [%s]}}"
                        .formatted(sender.upTo(60_000), repeat(30, "{'field': 'key'}", ",")));
        aggregation(
                "rare and significant terms",
                sender -> "{'filter': {'match_all': {}}, 'aggs': {'r': {'rare_terms': {'field': 'key'}}, %s}}"
                        .formatted(repeat(sender.upTo(10), "'s#': {'significant_terms': {'field': 'key'}}", ",")));
        aggregation(
                "pipelines over many buckets",
                sender -> "{'histogram': {'field': 'n', 'interval': 1}, 'aggs': {%s}}"
                        .formatted(
                                repeat(sender.upTo(50), "'p#': {'cumulative_sum': {'buckets_path': '_count'}}", ",")));
        KINDS.put(
                "a template that repeats itself",
                sender -> sender.sendAtOnce(
                        4,
                        "POST /_render/template",
                        "{'source': {'stats': '{{#a}}{{#a}}{{text}}{{/a}}{{/a}}'}, 'params': {'a': [%s], 'text': '%s'}}"
                                .formatted(repeat(sender.upTo(100), "#", ","), "x".repeat(1000))));
        KINDS.put(
                "updates that grow their documents",
                sender -> inOwnCollection(
                        sender,
                        name -> sender.sendLegal(
                                "POST /%s/_bulk".formatted(name),
                                repeat(
                                        sender.upTo(30),
                                        "{'update': {'_id': '#'}}\n{'script': '%s ctx._source.s = s', 'scripted_upsert': true}\n"
                                                .formatted(GROWS),
                                        ""))));
        KINDS.put(
                "a reindex that grows its documents",
                sender -> inOwnCollection(
                        sender,
                        name -> sender.sendLegal(
                                "POST /_reindex",
                                "{'max_docs': %d, 'source': {'index': '%s'}, 'dest': {'index': '%s'}, 'script': '%s ctx._source.s = s'}"
                                        .formatted(sender.upTo(200), MANY, name, GROWS))));
        KINDS.put("a large set of synonyms", sender -> {
            String path = "/_synonyms/" + sender.own("set");
            sender.send(
                    "PUT " + path,
                    "{'synonyms_set': [%s]}".formatted(repeat(sender.upTo(100_000), "{'synonyms': 'a#, b#'}", ",")));
            sender.send("DELETE " + path);
        });
    }

    private static void search(String kind, Function<Sender, String> body) {
        LargeRequests.searches(kind, MANY, body);
    }

    private static void aggregation(String kind, Function<Sender, String> body) {
        search(
                kind,
                sender -> "{'size': 0, 'query': {'exists': {'field': 'key'}}, 'aggs': {'a': %s}}"
                        .formatted(body.apply(sender)));
    }
}
