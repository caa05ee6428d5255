package io.cleave.cli.migrate;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.client.SourceOptions;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import io.cleave.cli.terminal.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

@Command(
        name = "import",
        sortOptions = false,
        description =
                "Copies templates, pipelines, mappings, aliases and documents from a live Elasticsearch or OpenSearch.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Everything was copied, or would be.",
            "1:The import failed; run it again to resume.",
            "2:Bad usage.",
            "3:Something was refused, or a count differs."
        })
public final class Import implements Callable<Integer> {
    private static final int INCOMPLETE = 3;
    private static final int MAX_READERS = 32;
    private static final int MAX_PAGE = 10_000;

    @Spec
    @Nullable
    CommandSpec spec;

    @Mixin
    SourceOptions from = new SourceOptions();

    @Option(
            names = {"-c", "--collection"},
            paramLabel = "PATTERN",
            description = "The indices and data streams to copy. Default: *")
    String pattern = "*";

    @Option(names = "--check", description = "Lists what would be refused, and changes nothing.")
    boolean check;

    @Option(
            names = "--state",
            paramLabel = "FILE",
            description = "Where it notes its progress, to resume from. Default: cleave-import.json")
    Path state = Path.of("cleave-import.json");

    @Option(names = "--readers", paramLabel = "N", description = "Slices to copy at once. Default: 4")
    int readers = 4;

    @Option(names = "--page-size", paramLabel = "N", description = "Documents to ask for at a time. Default: 1000")
    int pageSize = 1000;

    @Option(
            names = "--slice-size",
            paramLabel = "N",
            description = "Documents in a slice, which is what a resumed import repeats. Default: 500000")
    long sliceSize = 500_000;

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Override
    public Integer call() throws IOException {
        if (readers < 1 || readers > MAX_READERS || pageSize < 1 || pageSize > MAX_PAGE || sliceSize < 1) {
            throw new CommandException(
                    "--readers must be from 1 to %d, --page-size from 1 to %d, and --slice-size above 0"
                            .formatted(MAX_READERS, MAX_PAGE));
        }
        CommandLine command = requireNonNull(spec).commandLine();
        Console console = new Console(command.getErr());
        Problems problems = new Problems(console);
        try (Client source = from.connect();
                Client cleave = cluster.nodes()) {
            requireOther(source, cleave);
            List<SourceIndex> indices = SourceIndex.readAll(source, pattern, problems);
            List<Definition> definitions = Definition.readAll(source, indices);
            if (indices.isEmpty() && problems.count() == 0 && !pattern.equals("*")) {
                throw new CommandException("no index or data stream of the source matches " + pattern);
            }
            if (check) {
                Trial trial = new Trial(source, cleave, problems);
                definitions.forEach(trial::check);
                indices.forEach(trial::check);
            } else {
                Copier copier = new Copier(
                        source,
                        cleave,
                        new Journal(state),
                        new Copier.Pace(readers, pageSize, sliceSize),
                        problems,
                        console);
                copy(copier, definitions, indices).printTo(command.getOut());
            }
            command.getOut()
                    .printf(
                            "Collections: %d. Definitions: %d. Problems: %d.%n",
                            indices.size(), definitions.size(), problems.count());
        }
        return problems.count() == 0 ? 0 : INCOMPLETE;
    }

    private static void requireOther(Client source, Client cleave) {
        JsonNode own = cleave.get("/").ok();
        if (!own.path("version").has("cleave_version")
                || own.path("cluster_uuid").equals(source.get("/").ok().path("cluster_uuid"))) {
            throw new CommandException("--url must name a Cleave cluster, and --from another cluster");
        }
    }

    /** Templates come after the indices, which must not take anything from them, and before the streams, which need them. */
    private static Table copy(Copier copier, List<Definition> definitions, List<SourceIndex> indices) {
        Table counts = new Table("COLLECTION", "IN THE SOURCE", "IN CLEAVE");
        for (boolean later : new boolean[] {false, true}) {
            definitions.stream()
                    .filter(definition -> definition.kind().isTemplate() == later)
                    .forEach(definition -> store(copier, definition));
            indices.stream()
                    .filter(index -> index.isStream() == later)
                    .forEach(index -> copier.copy(index).ifPresent(count -> {
                        counts.add(index.name(), count.source(), count.copy());
                        if (count.source() != count.copy()) {
                            copier.problems()
                                    .add(
                                            index.name(),
                                            "the source has %d documents, and Cleave has %d"
                                                    .formatted(count.source(), count.copy()));
                        }
                    }));
        }
        return counts;
    }

    /** What Cleave has under that name stays, so that one which was refused can be stored by hand. */
    private static void store(Copier copier, Definition definition) {
        if (copier.cleave().get(definition.path()).status() == 200) {
            copier.console().note(definition + ": Cleave has one of that name, which stays");
        } else {
            copier.problems().accept(definition, copier.cleave().send("PUT", definition.path(), definition.body()));
        }
    }
}
