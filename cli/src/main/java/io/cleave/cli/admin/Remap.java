package io.cleave.cli.admin;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.terminal.Console;
import io.cleave.cli.terminal.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

@Command(
        name = "remap",
        sortOptions = false,
        description = "Gives a collection another mapping, other analysers or changed documents, while it serves.",
        footer = "Ending this command does not stop the operation.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Completed, submitted, or its sample fits.",
            "1:Refused, or no node can be asked.",
            "2:Bad usage.",
            Following.EXIT_FAILED,
            Following.EXIT_CANCELLED
        })
public final class Remap implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Option(
            names = {"-c", "--collection"},
            required = true,
            paramLabel = "NAMES",
            description = "Names, patterns and data streams, with commas.")
    String collections = "";

    @Parameters(paramLabel = "FILE", description = "A JSON object with any of mappings, settings and pipeline.")
    Path file = Path.of("");

    @Mixin
    OperationOptions options = new OperationOptions();

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        // The progress comes from the control plane, of which --url says nothing.
        boolean follows = !options.noWait && cluster.isLocal();
        JsonNode answer;
        try (Client nodes = cluster.nodes()) {
            String path = "/%s/_remap?dry_run=%s&wait_for_completion=%s"
                    .formatted(Client.encode(collections), options.dryRun, !options.noWait && !follows);
            answer = nodes.send("POST", path, "application/json", Files.readAllBytes(file))
                    .ok();
        }
        if (options.dryRun) {
            return preview(answer, command.getOut());
        }
        JsonNode operation = answer.path("operation");
        if (follows) {
            try (Client controlPlanes = cluster.controlPlanes()) {
                operation = Following.toEnd(new RebalanceApi(controlPlanes), operation, command.getErr());
            }
        }
        return Following.report(operation, "Remapped " + collections, options.json, command.getOut());
    }

    private int preview(JsonNode answer, PrintWriter out) {
        if (options.json) {
            out.println(answer);
        } else {
            answer.path("previews").forEach(preview -> print(preview, out));
        }
        boolean fits = answer.path("previews")
                .valueStream()
                .allMatch(preview -> preview.at("/sample/misfits").isEmpty());
        return fits ? 0 : CommandLine.ExitCode.SOFTWARE;
    }

    private static void print(JsonNode preview, PrintWriter out) {
        out.printf(
                "%s would take about %d s, and %s of disk beside its present cores.%n",
                preview.path("collection").asString(),
                preview.at("/estimate/seconds").asLong(),
                Console.bytes(preview.at("/estimate/disk_bytes").asLong()));
        Table table = new Table("CHANGE", "FROM", "TO");
        preview.at("/changes/fields")
                .forEach(change -> addRow(table, change.path("field").asString(), change));
        preview.at("/changes/settings")
                .forEach(change -> addRow(table, change.path("setting").asString(), change));
        table.printTo(out);
        JsonNode misfits = preview.at("/sample/misfits");
        out.printf(
                "%s of the %d documents tried %s.%n",
                misfits.isEmpty() ? "All" : "Some",
                preview.at("/sample/documents").asInt(),
                misfits.isEmpty() ? "fit" : "do not fit");
        misfits.forEach(misfit -> out.println("  " + Console.harmless(misfit.asString())));
    }

    private static void addRow(Table table, String name, JsonNode change) {
        Function<JsonNode, String> shown = value -> value.isNull() ? "-" : value.toString();
        table.add(
                name.isEmpty() ? "(the mapping)" : name,
                shown.apply(change.path("from")),
                shown.apply(change.path("to")));
    }
}
