package io.cleave.cli.admin;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

@Command(
        name = "drain",
        sortOptions = false,
        description = "Moves every core off some nodes, so that they can be stopped.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:They hold no cores.",
            "1:It was refused.",
            "2:Bad usage.",
            Following.EXIT_FAILED,
            Following.EXIT_CANCELLED
        })
public final class Drain implements Callable<Integer> {
    private static final Pattern NUMBERED = Pattern.compile("(.*\\D)(\\d{1,9})");
    private static final Duration STOPPING_TIME = Duration.ofMinutes(5);

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(paramLabel = "NODE", description = "A node's name.")
    List<String> named = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "NODE",
            description = "A name such as node-3: that node if it exists, and those with higher numbers.")
    @Nullable
    String from;

    @Option(
            names = "--forget",
            description = "Then waits until they have been stopped, and takes them out of the cluster.")
    boolean forget;

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        if (named.isEmpty() == (from == null)) {
            throw new CommandLine.ParameterException(command, "Give either nodes or --from.");
        }
        try (Client client = cluster.controlPlanes()) {
            RebalanceApi api = new RebalanceApi(client);
            List<String> leaving =
                    from == null ? named : numberedFrom(from, nodes(api).propertyNames());
            for (String node : leaving) {
                JsonNode answer = api.call(
                        "REBALANCE",
                        Map.of(
                                "scaling_strategy",
                                "REPLACE",
                                "source_node",
                                node,
                                "async",
                                UUID.randomUUID().toString()));
                int code = Following.report(
                        Following.toEnd(api, answer.path("operation"), command.getErr()),
                        "Drained " + node,
                        false,
                        command.getOut());
                if (code != 0) {
                    return code;
                }
            }
            for (String node : forget ? leaving : List.<String>of()) {
                awaitStopped(api, node);
                api.call("DELETENODE", Map.of("node", node));
                command.getOut().println("Removed %s.".formatted(Console.harmless(node)));
            }
        }
        return 0;
    }

    private static JsonNode nodes(RebalanceApi api) {
        return api.call("CLUSTERSTATUS", Map.of()).at("/cluster/nodes");
    }

    static List<String> numberedFrom(String first, Collection<String> nodes) {
        Matcher start = NUMBERED.matcher(first);
        if (!start.matches()) {
            throw new CommandException("--from takes a name that ends in a number, and not " + first);
        }
        return nodes.stream()
                .filter(node -> {
                    Matcher name = NUMBERED.matcher(node);
                    return name.matches()
                            && name.group(1).equals(start.group(1))
                            && Integer.parseInt(name.group(2)) >= Integer.parseInt(start.group(2));
                })
                .toList();
    }

    /** Clients may still be using a node that runs. */
    private static void awaitStopped(RebalanceApi api, String node) throws InterruptedException {
        Instant giveUp = Instant.now().plus(STOPPING_TIME);
        while (nodes(api).path(node).path("live").asBoolean(false)) {
            if (Instant.now().isAfter(giveUp)) {
                throw new CommandException(
                        "%s is drained, but still runs; stop it, and call this again".formatted(node));
            }
            Thread.sleep(Duration.ofSeconds(1));
        }
    }
}
