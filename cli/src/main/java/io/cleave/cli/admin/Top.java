package io.cleave.cli.admin;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.terminal.Console;
import io.cleave.cli.terminal.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

@Command(
        name = "top",
        sortOptions = false,
        description = "Shows the busiest nodes, collections, shards, tenants and users of the last minute.")
public final class Top implements Callable<Integer> {
    /** A smaller change between the two halves of the minute is noise. */
    private static final double STEADY = 0.2;

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "--limit", paramLabel = "N", description = "The rows of each list. Default: 5")
    int limit = 5;

    @Option(names = "--json", description = "Prints the load as the control plane gives it.")
    boolean json;

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Override
    public Integer call() throws IOException {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        try (Client client = cluster.controlPlanes()) {
            JsonNode answer = new RebalanceApi(client).call("LOADSTATUS", Map.of("limit", Integer.toString(limit)));
            if (json) {
                out.println(answer.path("load"));
                return 0;
            }
            Table table = new Table("KIND", "NAME", "CPU MS", "SEARCHES", "WRITES", "TREND");
            for (String kind : List.of("node", "collection", "shard", "tenant", "user")) {
                answer.path("load")
                        .path(kind + "s")
                        .forEach(row -> table.add(
                                kind,
                                nameOf(row),
                                row.path("cpu_millis").asLong(),
                                row.path("searches").asLong(),
                                row.path("writes").asLong(),
                                trendOf(row)));
            }
            table.printTo(out);
            answer.path("autopilot").forEach(note -> out.println("Autopilot: " + Console.harmless(note.asString())));
            return 0;
        }
    }

    private static String nameOf(JsonNode row) {
        return Stream.of("node", "user", "collection", "shard", "routing")
                .filter(row::has)
                .map(key -> row.path(key).asString())
                .collect(Collectors.joining("/"));
    }

    private static String trendOf(JsonNode row) {
        double trend = row.path("trend").asDouble();
        return trend > STEADY ? "rising" : trend < -STEADY ? "falling" : "steady";
    }
}
