package io.cleave.cli.admin;

import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Follows an operation to its end, and says how it ended. */
final class Following {
    static final String EXIT_FAILED = "3:The operation failed.";
    static final String EXIT_CANCELLED = "4:It was cancelled.";

    private static final int FAILED = 3;
    private static final int CANCELLED = 4;
    private static final Duration POLL = Duration.ofMillis(200);

    /** Operations go on through a restart of the control plane, so the wait does too. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private Following() {}

    /** Shows the progress on the way. */
    static JsonNode toEnd(RebalanceApi api, JsonNode submitted, PrintWriter err) throws InterruptedException {
        Console console = new Console(err);
        try {
            return follow(api, submitted, console);
        } finally {
            console.clear();
        }
    }

    private static JsonNode follow(RebalanceApi api, JsonNode submitted, Console console) throws InterruptedException {
        String id = submitted.path("id").asString();
        JsonNode operation = submitted;
        for (Instant heard = Instant.now();
                Set.of("submitted", "running").contains(operation.path("state").asString()); ) {
            String steps = operation
                    .path("tasks")
                    .valueStream()
                    .filter(task -> task.has("step"))
                    .map(task -> task.path("step").asString())
                    .distinct()
                    .collect(Collectors.joining(", "));
            console.progress(operation.path("percent").asDouble(0) / 100, () -> steps);
            Thread.sleep(POLL);
            try {
                operation = api.call("REQUESTSTATUS", Map.of("requestid", id)).path("operation");
                heard = Instant.now();
            } catch (CommandException unreachable) {
                if (heard.plus(PATIENCE).isBefore(Instant.now())) {
                    throw new CommandException(
                            "operation %s may still be running, but %s".formatted(id, unreachable.getMessage()));
                }
            }
        }
        return operation;
    }

    /**
     * Returns the exit code.
     *
     * @param done what a completed operation has done, such as "Resharded books"
     */
    static int report(JsonNode operation, String done, boolean json, PrintWriter out) {
        String state = operation.path("state").asString("lost");
        if (json) {
            out.println(operation);
        } else if (state.equals("completed")) {
            Duration took = Duration.between(
                    Instant.parse(operation.path("submitted").asString()),
                    Instant.parse(operation.path("ended").asString()));
            out.printf(Locale.ROOT, "%s in %.1f s.%n", Console.harmless(done), took.toMillis() / 1000.0);
        } else {
            out.printf("Operation %s: %s.%n", operation.path("id").asString(), state);
            operation
                    .path("tasks")
                    .valueStream()
                    .filter(task -> task.has("error"))
                    .forEach(task -> out.println(
                            "  " + Console.harmless(task.path("error").asString())));
        }
        return switch (state) {
            case "completed", "submitted", "running" -> 0;
            case "cancelled" -> CANCELLED;
            default -> FAILED;
        };
    }
}
