package io.cleave.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.Reply;
import io.cleave.cli.terminal.CommandException;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Calls {@code /admin/collections}. */
record RebalanceApi(Client client) {
    JsonNode call(String action, Map<String, String> parameters) {
        String form = parameters.entrySet().stream()
                .map(parameter -> "&" + parameter.getKey() + "=" + Client.encode(parameter.getValue()))
                .collect(Collectors.joining("", "action=" + action, ""));
        Reply reply =
                client.send("POST", "/admin/collections", "application/x-www-form-urlencoded", form.getBytes(UTF_8));
        if (reply.status() != 401 && reply.json().path("error").has("root_cause")) {
            throw new CommandException("%s is a data node; give the control plane's URL, whose port is usually 8983"
                    .formatted(reply.server()));
        }
        return reply.ok();
    }
}
