package io.cleave.cli;

/** Why a command cannot go on, in one line for the user. */
final class LaunchException extends RuntimeException {
    LaunchException(String line) {
        super(line);
    }
}
