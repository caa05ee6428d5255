package io.cleave.tests.backup;

import static org.awaitility.Awaitility.await;

import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.Layouts;
import io.cleave.tests.harness.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** SeaweedFS, a real S3-compatible server, on loopback and with one bucket. */
public final class Seaweed implements AutoCloseable {
    public static final String BUCKET = "backups";
    public static final String ACCESS_KEY = "test-access-key";
    public static final String SECRET_KEY = "test-secret-key";

    private final Process process;
    private final int port = Ports.free(10);

    public Seaweed(Path folder) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-s3",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=30",
                "-volume.minFreeSpace=0",
                "-s3.port.iceberg=0"));
        int next = port;
        for (String part : List.of("s3", "filer", "master", "volume")) {
            command.add("-%s.port=%d".formatted(part, next++));
            command.add("-%s.port.grpc=%d".formatted(part, next++));
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "seaweed.log").toFile());
        builder.environment().putAll(Map.of("AWS_ACCESS_KEY_ID", ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", SECRET_KEY));
        process = builder.start();
    }

    static boolean isInstalled() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "weed")));
    }

    public String endpoint() {
        return "http://127.0.0.1:" + port;
    }

    public void createBucket() {
        await().atMost(Layouts.PATIENCE)
                .ignoreExceptionsInstanceOf(AssertionError.class)
                .until(
                        () -> Commands.run(
                                "curl",
                                "-sSf",
                                "--noproxy",
                                "*",
                                "-X",
                                "PUT",
                                "--aws-sigv4",
                                "aws:amz:us-east-1:s3",
                                "-H",
                                "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                                "-u",
                                ACCESS_KEY + ":" + SECRET_KEY,
                                endpoint() + "/" + BUCKET),
                        _ -> true);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
