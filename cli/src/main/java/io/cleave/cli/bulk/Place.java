package io.cleave.cli.bulk;

import io.cleave.cli.terminal.CommandException;

/** Where a record starts. A document of another cluster has no line, which is then 0. */
public record Place(String origin, long line) {
    public CommandException refusal(String reason) {
        return new CommandException(this + ": " + reason);
    }

    @Override
    public String toString() {
        return line == 0 ? origin : origin + ":" + line;
    }
}
