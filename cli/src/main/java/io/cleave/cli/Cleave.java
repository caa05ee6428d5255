package io.cleave.cli;

import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "cleave",
        description = "A search cluster that changes its shape while it serves.",
        subcommands = {Up.class, Down.class},
        footer = {
            "  node           Runs one data node in the foreground.",
            "  control-plane  Runs one control plane in the foreground.",
            "  test [--long]  Runs every check and the tests.",
            "  chaos          Runs the fault harness: [--seed S] [--minutes M].",
            "  bench NAME     Runs a benchmark: planning or collections."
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
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Cleave())
                .setOverwrittenOptionsAllowed(true)
                .setExecutionExceptionHandler((failure, command, _) -> {
                    if (!(failure instanceof CommandException || failure instanceof IOException)) {
                        throw failure;
                    }
                    command.getErr()
                            .println("cleave: "
                                    + (failure instanceof CommandException ? failure.getMessage() : failure));
                    return CommandLine.ExitCode.SOFTWARE;
                });
    }
}
