package io.cleave.cli;

import io.cleave.cli.admin.Drain;
import io.cleave.cli.admin.Remap;
import io.cleave.cli.admin.Reshard;
import io.cleave.cli.admin.Status;
import io.cleave.cli.admin.Top;
import io.cleave.cli.load.Load;
import io.cleave.cli.local.Down;
import io.cleave.cli.local.Up;
import io.cleave.cli.migrate.Import;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "cleave",
        description = "A search cluster that changes its shape while it serves.",
        subcommands = {
            Up.class,
            Down.class,
            Load.class,
            Import.class,
            Status.class,
            Top.class,
            Reshard.class,
            Drain.class,
            Remap.class
        },
        footer = {
            "  node           Runs one data node in the foreground.",
            "  control-plane  Runs one control plane in the foreground.",
            "  package        Builds an archive that runs with only a JDK.",
            "  test           Runs every check and the tests: [--quick|--long].",
            "  simulate       Runs the simulation: [--seed S] [--minutes M].",
            "  chaos          Runs the fault harness: [--seed S] [--minutes M].",
            "  bench NAME     Runs a benchmark: api, planning or collections."
        })
public final class Cleave {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Cleave() {}

    public static void main(String[] arguments) {
        // JSON is UTF-8, whatever the locale.
        System.exit(commandLine()
                .setOut(new PrintWriter(System.out, true, StandardCharsets.UTF_8))
                .execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Cleave())
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, _) -> {
                    if (!(failure instanceof CommandException || failure instanceof IOException)) {
                        throw failure;
                    }
                    command.getErr()
                            .println("cleave: "
                                    + Console.harmless(
                                            failure instanceof CommandException
                                                    ? String.valueOf(failure.getMessage())
                                                    : failure.toString()));
                    return CommandLine.ExitCode.SOFTWARE;
                });
    }
}
