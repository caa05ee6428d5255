package io.cleave.tests.memory;

import static io.cleave.tests.memory.Sender.repeat;

import java.util.function.Function;

/** Small requests that make something many times their size. */
final class AmplifyingRequests {
    private AmplifyingRequests() {}

    static void addKinds() {
        LargeRequests.KINDS.put(
                "a script that keeps its exceptions",
                sender -> sender.send(
                        "POST /%s/_search".formatted(LargeRequests.MANY),
                        "{'size': 1, 'script_fields': {'s': {'script': '%s def l = []; for (int i = 0; i < %d; i++) { try { Integer.parseInt(s) } catch (Exception e) { l.add(e) } } l.size()'}}}"
                                .formatted(ScriptedRequests.GROWS, sender.upTo(600))));
        kind(
                "many min_hash filters",
                "POST /_analyze",
                sender -> "{'text': 'a', 'tokenizer': 'standard', 'filter': [%s]}"
                        .formatted(repeat(sender.upTo(250), "{'type': 'min_hash', 'bucket_count': 65536}", ",")));
        kind(
                "a long regular expression",
                "POST /_analyze",
                sender -> "{'text': 'a', 'tokenizer': {'type': 'pattern', 'pattern': '%s'}}"
                        .formatted(".".repeat(sender.upTo(15_000_000))));
        kind(
                "term vectors with many shared parameters",
                "POST /%s/_mtermvectors".formatted(LargeRequests.MANY),
                sender -> "{'ids': [%s], 'parameters': {'fields': [%s]}}"
                        .formatted(repeat(1000, "'#'", ","), repeat(sender.upTo(200_000), "'a'", ",")));
        simulation(
                "keys that expand to deep objects",
                "{'dot_expander': {'field': '*'}}",
                sender -> repeat(sender.upTo(20_000), "'k#%s': 1".formatted(".a".repeat(90)), ","));
        simulation(
                "captures within captures",
                "{'grok': {'field': 'a', 'patterns': ['x%s.*%s']}}"
                        .formatted(repeat(100, "(?<g#>", ""), ")".repeat(100)),
                sender -> "'a': '%s'".formatted("x".repeat(sender.upTo(5_000_000))));
        simulation(
                "a replacement that looks ahead",
                "{'gsub': {'field': 'a', 'pattern': '(?=(.*))', 'replacement': '$1'}}",
                sender -> "'a': '%s'".formatted("x".repeat(sender.upTo(5_000_000))));
        kind(
                "a simulation that tells of many steps",
                "POST /_ingest/pipeline/_simulate?verbose=true",
                sender -> "{'pipeline': {'processors': [%s]}, 'docs': [%s]}"
                        .formatted(
                                repeat(
                                        sender.upTo(1000),
                                        "{'set': {'field': 'a', 'value': 1, 'if': 'false', 'tag': 't#'}}",
                                        ","),
                                repeat(1000, "{'_source': {}}", ",")));
    }

    private static void simulation(String kind, String processor, Function<Sender, String> fields) {
        kind(
                kind,
                "POST /_ingest/pipeline/_simulate",
                sender -> "{'pipeline': {'processors': [%s]}, 'docs': [{'_source': {%s}}]}"
                        .formatted(processor, fields.apply(sender)));
    }

    private static void kind(String kind, String request, Function<Sender, String> body) {
        LargeRequests.KINDS.put(kind, sender -> sender.sendLegal(request, body.apply(sender)));
    }
}
