package io.cleave.tests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

@Command(
        name = "cleave bench api",
        sortOptions = false,
        showDefaultValues = true,
        description = "Times each endpoint of a cluster, in collections of its own.",
        footer = "CLEAVE_PASSWORD holds the user's password, if the cluster needs one.")
public final class ApiBench implements Callable<Integer> {
    @Option(names = "--url", required = true, split = ",", description = "The nodes, which take requests in turn.")
    List<URI> urls;

    @Option(names = "--admin-url", description = "Cleave's control plane. Without it, the reshard uses _split.")
    URI adminUrl;

    @Option(names = "--user")
    String user = "admin";

    @Option(names = "--documents")
    int documents = 100_000;

    @Option(
            names = "--corpus",
            description =
                    "NDJSON with the fields id, title, body, pos, subjects, length, views and updated. Without it, documents are generated.")
    Path source;

    @Option(names = "--shards", description = "The reshard doubles them.")
    int shards = 4;

    @Option(names = "--seconds", description = "For each workload.")
    double seconds = 2;

    @Option(names = "--warm-up", description = "Seconds for each workload, in each round of the warm-up.")
    double warmUp = 1;

    @Option(
            names = "--warm-up-limit",
            description = "The most seconds to warm up for: the load, the reads and the writes each.")
    double warmUpLimit = 900;

    @Option(
            names = "--pids",
            split = ",",
            description =
                    "The servers' processes, on this machine. The warm-up then ends once their JIT compilers are idle.")
    List<Long> pids = List.of();

    @Option(names = "--clients")
    int clients = 4;

    @Option(names = "--rate", description = "Searches a second around the reshard, with a quarter as many writes.")
    int rate = 60;

    @Option(names = "--search", description = "The name of the search that runs around the reshard.")
    String search = "match";

    @Option(names = "--calm", description = "Seconds before and after the reshard.")
    int calm = 10;

    @Option(
            names = "--only",
            description =
                    "A regular expression for the names of the workloads to run; reshard is one. \"^geo:\" picks a family, and \":\" all families.")
    Pattern only = Pattern.compile(".*");

    @Option(
            names = "--keep",
            paramLabel = "NAME",
            description =
                    "Keeps the collections as bench-NAME-*, and uses them if they exist. A run with the reshard uses them up.")
    String keep;

    @Option(names = "--out", description = "The folder for results.json and reshard.svg.")
    Path out = Path.of("target", "bench");

    @Option(names = "--against", description = "The results.json of another run, to show ratios.")
    Path against;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true)
    boolean help;

    private final Map<String, Timing> results = new LinkedHashMap<>();
    private JsonNode other = MissingNode.getInstance();

    public static void main(String[] arguments) {
        System.setProperty("http.maxConnections", "256");
        // The client would otherwise send a POST twice, unseen, if its connection broke.
        System.setProperty("sun.net.http.retryPost", "false");
        System.exit(new CommandLine(new ApiBench())
                .setExecutionExceptionHandler((failure, command, _) -> {
                    command.getErr()
                            .println("cleave: "
                                    + (failure instanceof Endpoint.Failure ? failure.getMessage() : failure));
                    return 1;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!Searches.all().containsKey(search)) {
            throw new Endpoint.Failure(
                    "--search must be one of " + Searches.all().keySet());
        }
        if (against != null) {
            other = JsonMapper.shared().readTree(against);
        }
        List<Endpoint> nodes = urls.stream().map(this::endpoint).toList();
        AtomicInteger turn = new AtomicInteger();
        Corpus corpus = Corpus.write(Files.createDirectories(out).resolve("corpus.ndjson"), source, documents);
        try (Fixture fixture = new Fixture(nodes.getFirst(), corpus, shards, keep)) {
            System.out.printf(
                    "| Workload | Per second | p50, ms | p95 | p99 | Slowest | Failed | Ratio |%n|%s%n",
                    " --- |".repeat(8));
            if (!fixture.isLoaded()) {
                if (only.matcher("load").find()) {
                    warm("load, documents", WarmUp.SHARE_FOR_WRITES, () -> {
                        try (Fixture scratch = new Fixture(nodes.getFirst(), corpus, shards, null)) {
                            return corpus.size() / scratch.load(urls, user);
                        }
                    });
                }
                double loading = fixture.load(urls, user);
                report("load, documents", new Timing(corpus.size() / loading, 0, 0, 0, 0, 0, null));
            }
            Workloads workloads = new Workloads(
                    () -> nodes.get(Math.floorMod(turn.getAndIncrement(), nodes.size())), corpus, fixture);
            fixture.provide(Extra.SIDE);
            workloads.neededBy(only.asPredicate()).forEach(fixture::provide);
            timeEach("reads", WarmUp.SHARE_FOR_READS, workloads.reads());
            timeEach("writes", WarmUp.SHARE_FOR_WRITES, workloads.writes());
            if (only.matcher("search while indexing").find()) {
                CompletableFuture<Timing> indexing = CompletableFuture.supplyAsync(
                        () -> Timing.flatOut(workloads::bulk, 1, 3 * seconds, 1), Thread::startVirtualThread);
                report(
                        "search while indexing",
                        Timing.flatOut(
                                random -> workloads.search("match", "/" + fixture.main, random),
                                clients,
                                3 * seconds,
                                1));
                report("_bulk of 100 meanwhile", indexing.join());
            }
            if (only.matcher("reshard").find()) {
                timeReshard(fixture, workloads);
            }
        } finally {
            Files.delete(corpus.file());
            JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(out.resolve("results.json"), results);
        }
        return 0;
    }

    private Endpoint endpoint(URI url) {
        String password = System.getenv("CLEAVE_PASSWORD");
        return new Endpoint(
                url,
                password == null
                        ? null
                        : "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    /** The warm-up has other seeds, so it leaves no answer in a cache for the round that counts. */
    private void timeEach(String family, double compilingShare, Map<String, Consumer<Random>> workloads) {
        List<String> chosen =
                workloads.keySet().stream().filter(only.asPredicate()).toList();
        AtomicInteger seed = new AtomicInteger(1);
        if (!chosen.isEmpty()) {
            warm(
                    family + ", geometric mean",
                    compilingShare,
                    () -> Math.exp(chosen.stream()
                            .mapToDouble(
                                    name -> Timing.flatOut(workloads.get(name), clients, warmUp, seed.incrementAndGet())
                                            .perSecond())
                            .map(rate -> Math.log(Math.max(rate, 0.1)))
                            .average()
                            .orElseThrow()));
        }
        chosen.forEach(name -> report(name, Timing.flatOut(workloads.get(name), clients, seconds, 1)));
    }

    private void warm(String name, double compilingShare, DoubleSupplier round) {
        new WarmUp(pids, warmUp == 0 ? 0 : warmUpLimit)
                .run(compilingShare, round)
                .ifPresent(cold -> report("cold " + name, new Timing(cold, 0, 0, 0, 0, 0, null)));
    }

    private void timeReshard(Fixture fixture, Workloads workloads) throws IOException, InterruptedException {
        String path = "/" + fixture.alias;
        ReshardRun run = ReshardRun.measure(
                List.of(
                        new ReshardRun.Traffic("searches", rate, random -> workloads.search(search, path, random)),
                        new ReshardRun.Traffic("writes", Math.ceilDiv(rate, 4), random -> workloads.put(path, random))),
                adminUrl == null ? fixture::split : () -> fixture.reshard(endpoint(adminUrl)),
                Duration.ofSeconds(calm));
        run.phases().forEach(this::report);
        Path chart = Files.writeString(out.resolve("reshard.svg"), Chart.of(run));
        System.out.printf(Locale.ROOT, "%nThe reshard took %.1f s. Its chart is %s.%n", run.to() - run.from(), chart);
    }

    private void report(String name, Timing timing) {
        results.put(name, timing);
        double theirs = other.path(name).path("perSecond").asDouble(0);
        System.out.printf(
                Locale.ROOT,
                "| %s | %,.0f | %.1f | %.1f | %.1f | %.0f | %d | %s |%n",
                name,
                timing.perSecond(),
                timing.p50(),
                timing.p95(),
                timing.p99(),
                timing.slowest(),
                timing.failed(),
                theirs == 0 ? "" : String.format(Locale.ROOT, "%.1f", timing.perSecond() / theirs));
        if (timing.failure() != null) {
            System.err.printf("cleave: %s: %s%n", name, timing.failure());
        }
    }
}
