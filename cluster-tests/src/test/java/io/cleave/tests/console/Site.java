package io.cleave.tests.console;

import static org.awaitility.Awaitility.await;

import io.cleave.control.testing.Postgres;
import io.cleave.tests.backup.Seaweed;
import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Cluster;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A cluster, the services around it, and a browser on its console. */
final class Site implements AutoCloseable {
    final Provider provider = new Provider();
    final LocalCluster cluster;
    final Api leader;
    final Api console;
    final Browser browser;

    /** Null where backups go to a folder. */
    private final Seaweed s3;

    private Site(LocalCluster cluster, Seaweed s3, Browser.Hands hands) throws IOException {
        this.cluster = cluster;
        this.s3 = s3;
        int last = cluster.controlPlaneNames().size();
        URI url = cluster.controlPlaneUrl(last);
        provider.allowRedirectsTo(url);
        cluster.upWith(Stream.of(
                        "all:cleave.oidc.issuer=" + provider.issuer(),
                        "all:cleave.oidc.audience=" + Provider.AUDIENCE,
                        "control-planes:cleave.oidc.client-id=" + Provider.CLIENT,
                        "control-planes:cleave.oidc.client-secret=" + Provider.CLIENT_SECRET,
                        "control-planes:cleave.oidc.console-url=" + url,
                        "nodes:cleave.backup.s3.access-key=" + Seaweed.ACCESS_KEY,
                        "nodes:cleave.backup.s3.secret-key=" + Seaweed.SECRET_KEY)
                .flatMap(setting -> Stream.of("--set", setting))
                .toArray(String[]::new));
        handLeadToTheFirst();
        leader = cluster.controlPlane(1);
        console = cluster.controlPlane(last);
        browser = new Browser(console.address(), hands);
    }

    static Site plain() throws IOException {
        return new Site(LocalCluster.stopped(3), null, Browser.Hands.MOUSE);
    }

    static Site likeProduction(Path scratch) throws IOException {
        Seaweed s3 = new Seaweed(scratch);
        try {
            s3.createBucket();
            return new Site(
                    LocalCluster.stopped(3, "--tls", "--control-planes", "2", "--database", Postgres.newDatabase()),
                    s3,
                    Browser.Hands.KEYBOARD);
        } catch (RuntimeException | AssertionError failure) {
            s3.close();
            throw failure;
        }
    }

    private void handLeadToTheFirst() {
        if (!cluster.leads(Cluster.CONTROL_PLANE)) {
            cluster.stop(cluster.controlPlaneNames().getLast());
            await().atMost(Layouts.PATIENCE).until(() -> cluster.leads(Cluster.CONTROL_PLANE));
            cluster.up();
        }
    }

    Path backups() {
        return cluster.dir().resolve("backups");
    }

    /** The first repository, whose forms are open. */
    void addRepository(String name) {
        browser.open("/backups");
        if (s3 == null) {
            browser.type("repository", name).type("location", name).press("Add the folder");
        } else {
            browser.typeIn("[value=s3] ~ label [name=repository]", name)
                    .type("bucket", Seaweed.BUCKET)
                    .type("endpoint", s3.endpoint())
                    .press("Add the bucket");
        }
        browser.awaitText("[role=status]", "Added the repository");
    }

    Browser addFolder(String name, String location) {
        return browser.open("/backups")
                .reveal("Add a shared folder")
                .type("repository", name)
                .type("location", location)
                .press("Add the folder");
    }

    /** The audit lines of every process, with single quotes. */
    String audit() {
        StringBuilder lines = new StringBuilder();
        for (String process : cluster.processes()) {
            try (Stream<String> log = Files.lines(cluster.dir().resolve(process).resolve("cleave.log"))) {
                log.filter(line -> line.contains("cleave.audit"))
                        .forEach(line -> lines.append(line.replace('"', '\'')).append('\n'));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return lines.toString();
    }

    @Override
    public void close() {
        try (provider;
                s3;
                cluster) {
            browser.close();
        }
    }
}
