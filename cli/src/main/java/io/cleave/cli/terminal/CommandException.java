package io.cleave.cli.terminal;

/** Why a command cannot go on, in one line for the user. */
public final class CommandException extends RuntimeException {
    public CommandException(String line) {
        super(line);
    }
}
