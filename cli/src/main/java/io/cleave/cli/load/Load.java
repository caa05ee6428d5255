package io.cleave.cli.load;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.bulk.BulkSender;
import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import io.cleave.cli.client.Client;
import io.cleave.cli.client.ClusterOptions;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load",
        sortOptions = false,
        description = "Loads NDJSON, JSON and CSV files, gzipped or not, into a collection.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Every record was loaded.",
            "1:The load failed.",
            "2:Bad usage.",
            "3:Some records were rejected."
        })
public final class Load implements Callable<Integer> {
    private static final int SOME_REJECTED = 3;
    private static final int MAX_IN_FLIGHT = 64;

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(
            names = {"-c", "--collection"},
            required = true,
            paramLabel = "NAME",
            description = "Created if it does not exist.")
    String collection = "";

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "A file, or - for standard input.")
    List<Path> files = new ArrayList<>();

    @Mixin
    ClusterOptions cluster = new ClusterOptions();

    @Option(names = "--shards", paramLabel = "N", description = "Of a new collection.")
    @Nullable
    Integer shards;

    @Option(names = "--in-flight", paramLabel = "N", description = "Bulks to send at once. Default: 4")
    int inFlight = 4;

    @Option(
            names = "--dry-run",
            description = "Prints the documents that a new collection would get, and calls no cluster.")
    boolean dryRun;

    @Mixin
    FormatOptions format = new FormatOptions();

    private final AtomicLong rejected = new AtomicLong();

    @Override
    public Integer call() throws IOException {
        if (inFlight < 1 || inFlight > MAX_IN_FLIGHT) {
            throw new CommandException("--in-flight must be from 1 to %d, not %d".formatted(MAX_IN_FLIGHT, inFlight));
        }
        CommandLine command = requireNonNull(spec).commandLine();
        Console console = new Console(command.getErr());
        long accepted;
        if (dryRun) {
            accepted = preview(console, command.getOut());
        } else {
            try (Client client = cluster.nodes()) {
                accepted = load(new Destination(client, collection), console, command.getOut());
            }
        }
        if (accepted == 0 && rejected.get() == 0) {
            throw new CommandException(
                    "found no record in " + files.stream().map(Path::toString).collect(Collectors.joining(", ")));
        }
        return rejected.get() == 0 ? 0 : SOME_REJECTED;
    }

    private long preview(Console console, PrintWriter out) throws IOException {
        try (Survey survey = new Survey(format, KnownFields.NONE, console)) {
            survey.read(files);
            describe(survey.settle(KnownFields.NONE, console::note), console);
            AtomicLong count = new AtomicLong();
            survey.send(
                    sink(console, document -> {
                        count.incrementAndGet();
                        out.println(document.source());
                    }),
                    () -> "printing");
            return count.get();
        }
    }

    private long load(Destination destination, Console console, PrintWriter out) throws IOException {
        long start = System.nanoTime();
        Optional<KnownFields> existing = destination.fields();
        if (existing.isPresent() && shards != null) {
            throw new CommandException(
                    "%s exists, so --shards cannot apply; ./cleave reshard changes its shards".formatted(collection));
        }
        try (Survey survey = new Survey(format, existing.orElse(KnownFields.NONE), console)) {
            survey.read(files);
            // Before the collection is made, so that an ambiguous or empty file leaves nothing behind.
            if (survey.settle(existing.orElse(KnownFields.NONE), _ -> {}).isEmpty() && existing.isEmpty()) {
                survey.send(
                        sink(console, document -> reject(console, document.place(), "the record has no value")),
                        () -> "reading");
                return 0;
            }
            KnownFields known = existing.orElseGet(() -> destination.create(shards));
            Map<String, FieldType> added = survey.settle(known, console::note);
            destination.makeRoom(known.countWith(added), console::note);
            added.keySet().removeIf(path -> !known.leavesOpen(path) || !isMappable(path, added.keySet()));
            destination.addFields(added);
            describe(added, console);

            BulkSender sender = new BulkSender(
                    destination::bulk,
                    BulkSender.Verb.INDEX,
                    inFlight,
                    (place, reason) -> reject(console, place, reason));
            try (sender) {
                survey.send(sink(console, sender::add), () -> count(sender.loaded()));
                sender.finish();
                destination.refresh();
            } finally {
                console.clear();
                out.println(summary(sender, (System.nanoTime() - start) / 1e9));
            }
            return sender.loaded();
        }
    }

    /** A name that the cluster would refuse is left out, so that it costs only the records that have it. */
    private static boolean isMappable(String path, Set<String> all) {
        return !path.startsWith("_")
                && Stream.of(path.split("\\.", -1)).noneMatch(String::isBlank)
                && IntStream.range(0, path.length())
                        .noneMatch(at -> path.charAt(at) == '.' && all.contains(path.substring(0, at)));
    }

    private static void describe(Map<String, FieldType> fields, Console console) {
        if (!fields.isEmpty()) {
            console.note(fields.entrySet().stream()
                    .map(field -> "%s (%s)".formatted(field.getKey(), field.getValue()))
                    .collect(Collectors.joining(", ", "New fields: ", "")));
        }
    }

    private String summary(BulkSender sender, double seconds) {
        return String.format(Locale.ROOT, "Loaded %s into %s in %.1f s.", count(sender.loaded()), collection, seconds)
                + (sender.replaced() == 0
                        ? ""
                        : " %d replaced a document with the same id.".formatted(sender.replaced()))
                + (rejected.get() == 0 ? "" : " Rejected %s.".formatted(count(rejected.get())));
    }

    private static String count(long records) {
        return String.format(Locale.ROOT, "%,d %s", records, records == 1 ? "record" : "records");
    }

    private void reject(Console console, Place place, String reason) {
        rejected.incrementAndGet();
        console.note("%s: rejected: %s".formatted(place, reason));
    }

    private Sink sink(Console console, Consumer<Document> documents) {
        return new Sink() {
            @Override
            public void accept(Document document) {
                documents.accept(document);
            }

            @Override
            public void reject(Place place, String reason) {
                Load.this.reject(console, place, reason);
            }
        };
    }
}
