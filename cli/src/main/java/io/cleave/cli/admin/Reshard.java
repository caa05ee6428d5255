package io.cleave.cli.admin;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.terminal.Console;
import io.cleave.cli.terminal.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

@Command(
        name = "reshard",
        sortOptions = false,
        description = "Gives a collection another number of shards, while it serves.",
        footer = "Ending this command does not stop the operation.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Completed, planned or submitted.",
            "1:Refused, or the control plane cannot be asked.",
            "2:Bad usage.",
            Following.EXIT_FAILED,
            Following.EXIT_CANCELLED
        })
public final class Reshard implements Callable<Integer> {

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(
            names = {"-c", "--collection"},
            required = true,
            paramLabel = "NAMES",
            description = "Names and patterns, with commas.")
    String collections = "";

    @Option(names = "--shards", paramLabel = "N", description = "From 1 to 1,024.")
    @Nullable
    Integer shards;

    @Option(
            names = "--size-cap",
            paramLabel = "SIZE",
            description = "The fewest shards that each fit this size, such as 10G.")
    @Nullable
    String sizeCap;

    @Option(
            names = "--allocation",
            paramLabel = "STRATEGY",
            description = "balanced, least_used, least_loaded, az_aware or unused.")
    @Nullable
    String allocation;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Kept in the history of operations.")
    @Nullable
    String reason;

    @Mixin
    OperationOptions options = new OperationOptions();

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        if (shards == null && sizeCap == null) {
            throw new CommandLine.ParameterException(command, "Give --shards, --size-cap or both.");
        }
        Map<String, String> request =
                new LinkedHashMap<>(Map.of("scaling_strategy", "AUTO_SHARD", "collection", collections));
        request.compute("num_shards", (_, _) -> shards == null ? null : shards.toString());
        request.compute("size_cap", (_, _) -> sizeCap);
        request.compute("allocation_strategy", (_, _) -> allocation);
        request.compute("reason", (_, _) -> reason);
        request.put(
                options.dryRun ? "dry_run" : "async",
                options.dryRun ? "true" : UUID.randomUUID().toString());
        try (Client client = cluster.controlPlanes()) {
            RebalanceApi api = new RebalanceApi(client);
            JsonNode answer = api.call("REBALANCE", request);
            if (options.dryRun) {
                printPlan(answer.path("plan"), command.getOut());
                return 0;
            }
            JsonNode operation = options.noWait
                    ? answer.path("operation")
                    : Following.toEnd(api, answer.path("operation"), command.getErr());
            return Following.report(operation, "Resharded " + collections, options.json, command.getOut());
        }
    }

    private void printPlan(JsonNode plan, PrintWriter out) {
        if (options.json) {
            out.println(plan);
            return;
        }
        Table table = new Table("COLLECTION", "SHARD", "RANGE", "PRIMARY", "REPLICAS");
        for (JsonNode collection : plan.path("collections")) {
            String name = collection.path("collection").asString();
            out.printf(
                    "%s would go from %d shards to %d, and send %s between nodes.%n",
                    name,
                    collection.path("before").size(),
                    collection.path("after").size(),
                    Console.bytes(collection.path("bytes_to_send").asLong(0)));
            collection
                    .path("after")
                    .forEach(shard -> table.add(
                            name,
                            shard.path("shard").asInt(),
                            shard.path("range").asString(),
                            shard.path("primary").asString(),
                            shard.path("replicas")
                                    .valueStream()
                                    .map(JsonNode::asString)
                                    .collect(Collectors.joining(","))));
        }
        plan.path("waiting")
                .forEach(name ->
                        out.printf("%s would wait for another operation, and be planned then.%n", name.asString()));
        table.printTo(out);
    }
}
