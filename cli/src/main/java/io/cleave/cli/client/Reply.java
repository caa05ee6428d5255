package io.cleave.cli.client;

import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.net.URI;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** What a server answered. */
public record Reply(URI server, int status, String text) {
    /** The body of an answer that must be a success. */
    public JsonNode ok() {
        if (status / 100 != 2) {
            throw failure();
        }
        JsonNode json = json();
        if (!json.isObject()) {
            throw new CommandException("%s does not answer in JSON; is it the right port?".formatted(server));
        }
        return json;
    }

    /** Missing, if the body is not JSON. */
    public JsonNode json() {
        try {
            return JsonMapper.shared().readTree(text);
        } catch (JacksonException _) {
            return MissingNode.getInstance();
        }
    }

    public CommandException failure() {
        if (status == 401) {
            return new CommandException(
                    server
                            + " refused the credentials: set CLEAVE_PASSWORD (with --user, unless it is admin's) or CLEAVE_API_KEY");
        }
        return new CommandException("%s answered %d: %s".formatted(server, status, reason()));
    }

    public String reason() {
        JsonNode error = json().path("error");
        String reason = error.path("reason").asString(error.path("msg").asString(Console.quote(text)));
        String cause = error.at("/root_cause/0/reason").asString("");
        return reason.contains(cause) ? reason : reason + ": " + cause;
    }
}
