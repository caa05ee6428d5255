package io.cleave.control.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the installed PostgreSQL binaries in a temporary folder, until this JVM ends. */
final class InstalledPostgres {
    /** PostgreSQL refuses to run as root. */
    private static final String UNPRIVILEGED = "nobody";

    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path binaries;
    private final Path folder;

    private InstalledPostgres(Path binaries, Path folder) {
        this.binaries = binaries;
        this.folder = folder;
    }

    /** Returns the host and port. */
    static String start(String user, String password) {
        try {
            InstalledPostgres server =
                    new InstalledPostgres(findBinaries(), Files.createTempDirectory("cleave-postgres"));
            Files.writeString(server.folder.resolve("password"), password);
            if (ROOT) {
                Files.setOwner(
                        server.folder,
                        server.folder
                                .getFileSystem()
                                .getUserPrincipalLookupService()
                                .lookupPrincipalByName(UNPRIVILEGED));
            }
            server.run(
                    "initdb",
                    "-D",
                    "data",
                    "-U",
                    user,
                    "--pwfile=password",
                    "-A",
                    "scram-sha-256",
                    "-E",
                    "UTF8",
                    "--no-locale",
                    "--no-sync");
            int port = freePort();
            Runtime.getRuntime().addShutdownHook(new Thread(server::remove));
            server.run(
                    "pg_ctl", "start", "-w", "-D", "data", "-l", "server.log", "-o", "-h 127.0.0.1 -k '' -p " + port);
            return "127.0.0.1:" + port;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Path findBinaries() {
        File[] versions = Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
        return Stream.concat(
                        Arrays.stream(versions)
                                .sorted(Comparator.reverseOrder())
                                .map(version -> version.toPath().resolve("bin")),
                        Pattern.compile(File.pathSeparator)
                                .splitAsStream(System.getenv("PATH"))
                                .map(Path::of))
                .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "these tests need a Docker engine, or PostgreSQL's initdb on the PATH"));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", UNPRIVILEGED, "--") : List.of());
        command.add(binaries.resolve(program).toString());
        command.addAll(List.of(arguments));
        Path output = folder.resolve(program + ".out");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + " failed: " + Files.readString(output));
        }
    }

    private void remove() {
        try {
            run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate");
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
