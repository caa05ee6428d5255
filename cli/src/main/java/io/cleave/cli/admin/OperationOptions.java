package io.cleave.cli.admin;

import picocli.CommandLine.Option;

/** The options of every command that starts an operation. */
final class OperationOptions {
    @Option(names = "--dry-run", description = "Shows what it would do, and changes nothing.")
    boolean dryRun;

    @Option(names = "--no-wait", description = "Returns once the operation is stored.")
    boolean noWait;

    @Option(names = "--json", description = "Prints the dry run or the operation as the cluster gives it.")
    boolean json;
}
