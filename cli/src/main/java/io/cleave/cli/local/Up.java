package io.cleave.cli.local;

import static java.util.Objects.requireNonNullElse;

import io.cleave.cli.local.ClusterFolder.Memory;
import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        sortOptions = false,
        description = "Starts a local cluster, or whichever of its processes are not running.",
        footer = "The folder remembers each option but --no-sample.")
public final class Up implements Callable<Integer> {
    @Mixin
    FolderOption dir = new FolderOption();

    @Option(names = "--nodes", paramLabel = "N", description = "Data nodes, up to 40. Default: 3")
    @Nullable
    Integer nodes;

    @Option(
            names = "--control-planes",
            paramLabel = "N",
            description = "Control planes; more than 1 need --database. Default: 1")
    @Nullable
    Integer controlPlanes;

    @Option(names = "--port", paramLabel = "PORT", description = "The first node's HTTP port. Default: 9200")
    @Nullable
    Integer port;

    @Option(names = "--admin-port", paramLabel = "PORT", description = "The first control plane's port. Default: 8983")
    @Nullable
    Integer adminPort;

    @Option(names = "--heap", paramLabel = "SIZE", description = "Each data node's heap. Default: 1g")
    @Nullable
    String heap;

    @Option(
            names = "--database",
            paramLabel = "JDBC_URL",
            defaultValue = "${env:CLEAVE_DATABASE}",
            description = "A PostgreSQL database. Default: CLEAVE_DATABASE, or else an embedded file")
    @Nullable
    String database;

    @Option(names = "--tls", negatable = true, description = "Serves HTTPS, with a certificate that it signs itself.")
    @Nullable
    Boolean tls;

    @Mixin
    SettingOptions settings = new SettingOptions();

    @Option(names = "--no-sample", description = "Loads no sample collection.")
    boolean noSample;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (ClusterFolder folder = ClusterFolder.open(dir.path)) {
            boolean running = folder.processes().stream()
                    .anyMatch(process -> process.running().isPresent());
            // The options of a start that failed are not worth keeping.
            Memory before = folder.recall()
                    .filter(memory -> memory.formed() || running)
                    .orElse(new Memory(Layout.DEFAULT, false, Sample.State.ABSENT));
            Layout layout = layout(before, running);
            Secrets secrets = Secrets.establish(folder, layout, running);
            if (layout.usesTls()) {
                Certificates.establish(folder);
            }
            try (Api api = new Api(folder.path(), layout, secrets)) {
                start(folder, before, layout, new Startup(Program.all(folder.path(), layout, secrets), api));
                Sample.State sample = noSample ? before.sample() : loadSample(folder, layout, before.sample(), api);
                greet(layout, !noSample && sample == Sample.State.LOADED && Sample.exists(api, layout));
            }
        }
        return 0;
    }

    private Layout layout(Memory before, boolean running) {
        Layout old = before.layout();
        Layout layout = new Layout(
                requireNonNullElse(nodes, old.nodes()),
                requireNonNullElse(controlPlanes, old.controlPlanes()),
                requireNonNullElse(port, old.port()),
                requireNonNullElse(adminPort, old.adminPort()),
                requireNonNullElse(heap, old.heap()),
                requireNonNullElse(database, old.database()),
                settings.appliedTo(old.settings()),
                requireNonNullElse(tls, old.usesTls()));
        if (running && !layout.hasAddressesOf(old)) {
            throw new CommandException(
                    "%s is held by a running cluster with %s; stop it with ./cleave down, or choose another --dir"
                            .formatted(dir.path, old));
        }
        if (before.formed() && layout.database().isEmpty() != old.database().isEmpty()) {
            throw new CommandException(
                    "%s holds a cluster with %s; choose another --dir for another database".formatted(dir.path, old));
        }
        if (running && !layout.settings().equals(old.settings())) {
            System.err.println("cleave: a process that is running keeps its properties until it starts again");
        }
        if (before.formed() && layout.nodes() < old.nodes()) {
            System.err.printf(
                    "cleave: nodes above node-%d are neither started nor stopped, and may hold cores%n",
                    layout.nodes());
        }
        return layout;
    }

    /** A start that fails leaves things as it found them. */
    private static void start(ClusterFolder folder, Memory before, Layout layout, Startup startup)
            throws IOException, InterruptedException {
        folder.remember(new Memory(layout, before.formed(), before.sample()));
        try {
            startup.run();
        } catch (CommandException failure) {
            Shutdown.stop(startup.started());
            folder.remember(before);
            throw failure;
        }
        folder.remember(new Memory(layout, true, before.sample()));
    }

    private static Sample.State loadSample(ClusterFolder folder, Layout layout, Sample.State state, Api api)
            throws IOException, InterruptedException {
        // A collection of that name which the launcher did not begin is the user's own.
        if (state == Sample.State.LOADED || (state == Sample.State.ABSENT && Sample.exists(api, layout))) {
            return state;
        }
        folder.remember(new Memory(layout, true, Sample.State.LOADING));
        Sample.load(api, layout);
        folder.remember(new Memory(layout, true, Sample.State.LOADED));
        return Sample.State.LOADED;
    }

    private void greet(Layout layout, boolean withSample) {
        String data = layout.url(layout.port());
        String admin = layout.url(layout.adminPort());
        System.out.printf("Cleave is up, with %d data %s.%n", layout.nodes(), layout.nodes() == 1 ? "node" : "nodes");
        System.out.printf(
                "  Data API   %s%n  Console    %s%n  User       admin, with the password in %s%n",
                data, admin, dir.path.resolve(Secrets.PASSWORD_FILE));
        if (withSample) {
            String curl = "curl -K '%s'"
                    .formatted(dir.path
                            .resolve(Secrets.CURL_FILE)
                            .toAbsolutePath()
                            .toString()
                            .replace("'", "'\\''"));
            System.out.printf(
                    "%nSearch the sample:%n  %s '%s/%s/_search?pretty' -H 'Content-Type: application/json' -d '%s'%n",
                    curl, data, Sample.NAME, Sample.SEARCH);
            System.out.printf(
                    "%nReshard it from %d shards to 4, while it serves:%n  %s '%s/admin/collections?action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=%s&num_shards=4'%n",
                    Sample.SHARDS, curl, admin, Sample.NAME);
        }
    }
}
