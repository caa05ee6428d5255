package io.cleave.cli;

/** Why a command cannot go on, in one line for the user. */
final class CommandException extends RuntimeException {
    CommandException(String line) {
        super(line);
    }
}
