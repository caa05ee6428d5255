package io.cleave.cli.load;

import io.cleave.cli.terminal.CommandException;

/** Where a record starts. */
record Place(String file, long line) {
    CommandException refusal(String reason) {
        return new CommandException(this + ": " + reason);
    }

    @Override
    public String toString() {
        return file + ":" + line;
    }
}
