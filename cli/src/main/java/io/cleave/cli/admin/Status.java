package io.cleave.cli.admin;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.terminal.Console;
import io.cleave.cli.terminal.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Command(
        name = "status",
        sortOptions = false,
        description = "Shows a cluster's health, nodes, collections and running operations.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Green.",
            "1:The control plane cannot be asked.",
            "2:Bad usage.",
            "3:Yellow: a replica is missing.",
            "4:Red: a shard cannot serve."
        })
public final class Status implements Callable<Integer> {
    private static final int YELLOW = 3;
    private static final int RED = 4;
    private static final int REASONS_SHOWN = 10;

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(
            names = {"-c", "--collection"},
            paramLabel = "NAMES",
            description = "Names and patterns, with commas. Default: all")
    @Nullable
    String collections;

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Option(names = "--json", description = "Prints the control plane's own answers.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        try (Client client = cluster.controlPlanes()) {
            RebalanceApi api = new RebalanceApi(client);
            JsonNode status = api.call(
                            "CLUSTERSTATUS", collections == null ? Map.of() : Map.of("collection", collections))
                    .path("cluster");
            List<JsonNode> operations = Stream.of("running", "submitted")
                    .flatMap(state -> api.call("OPERATIONS", Map.of("state", state))
                            .path("operations")
                            .valueStream())
                    .toList();
            if (json) {
                out.println(JsonMapper.shared()
                        .writeValueAsString(new TreeMap<>(Map.of("cluster", status, "operations", operations))));
            } else {
                printHealth(status, out);
                nodes(status).printTo(out);
                collections(status).printTo(out);
                operations(operations).printTo(out);
            }
            return switch (status.path("health").asString()) {
                case "green" -> 0;
                case "yellow" -> YELLOW;
                default -> RED;
            };
        }
    }

    private static void printHealth(JsonNode status, PrintWriter out) {
        out.printf(
                "Health is %s, with %d of %d nodes live.%n",
                status.path("health").asString(),
                status.path("live_nodes").size(),
                status.path("nodes").size());
        JsonNode reasons = status.path("reasons");
        reasons.valueStream()
                .limit(REASONS_SHOWN)
                .forEach(reason -> out.println("  " + Console.harmless(reason.asString())));
        if (reasons.size() > REASONS_SHOWN) {
            out.printf("  and %d more, which --json lists%n", reasons.size() - REASONS_SHOWN);
        }
    }

    private static Table nodes(JsonNode status) {
        Table table = new Table("NODE", "STATE", "ZONE", "ADDRESS", "CORES", "PRIMARIES", "FREE DISK");
        status.path("nodes")
                .forEachEntry((name, node) -> table.add(
                        name,
                        !node.path("live").asBoolean()
                                ? "down"
                                : !node.path("joined").asBoolean()
                                        ? "joining"
                                        : node.path("drained").asBoolean() ? "drained" : "live",
                        node.path("zone").asString(),
                        node.path("host").asString() + ":"
                                + node.path("http_port").asInt(),
                        node.path("cores").asInt(),
                        node.path("primaries").asInt(),
                        node.hasNonNull("disk")
                                ? Console.bytes(node.at("/disk/free_bytes").asLong())
                                : "-"));
        return table;
    }

    private static Table collections(JsonNode status) {
        Table table = new Table("COLLECTION", "HEALTH", "SHARDS", "REPLICAS", "DOCUMENTS", "SIZE");
        status.path("collections").forEachEntry((name, collection) -> {
            List<JsonNode> owners = collection
                    .path("shards")
                    .valueStream()
                    .filter(shard -> shard.has("shard"))
                    .toList();
            table.add(
                    name,
                    collection.path("health").asString(),
                    owners.size(),
                    collection.path("replicas").asInt(),
                    String.format(Locale.ROOT, "%,d", sumOfPrimaries(owners, "documents")),
                    Console.bytes(sumOfPrimaries(owners, "bytes")));
        });
        return table;
    }

    private static long sumOfPrimaries(List<JsonNode> shards, String measure) {
        return shards.stream()
                .flatMap(shard -> shard.path("cores").valueStream())
                .filter(core -> core.path("primary").asBoolean())
                .mapToLong(core -> core.path("size").path(measure).asLong(0))
                .sum();
    }

    private static Table operations(List<JsonNode> operations) {
        Table table = new Table("OPERATION", "KIND", "STATE", "DONE", "COLLECTIONS");
        operations.forEach(operation -> table.add(
                operation.path("id").asString(),
                operation.path("kind").asString(),
                operation.path("state").asString(),
                operation.path("percent").asInt(0) + "%",
                String.join(",", operation.path("tasks").findValuesAsString("collection"))));
        return table;
    }
}
