package io.cleave.node.shard.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The real SDK, against a stand-in on loopback for what only Amazon has: Object Lock and STS. */
class S3BlobsTest {
    private static final byte[] CONTENT = "hello".getBytes(StandardCharsets.UTF_8);

    private final List<Headers> uploads = new CopyOnWriteArrayList<>();
    private final Properties properties = (Properties) System.getProperties().clone();
    private HttpServer server;
    private String endpoint;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0, "/", this::answer);
        server.start();
        endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
        // The SDK must reach nothing else, whatever it makes of the credentials.
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("aws.region", "us-east-1");
        System.setProperty("aws.endpointUrl", endpoint);
        System.setProperty("aws.endpointUrlSts", endpoint);
    }

    @AfterEach
    void stop() {
        System.setProperties(properties);
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().readAllBytes();
            switch (exchange.getRequestMethod()) {
                case "PUT" -> {
                    uploads.add(exchange.getRequestHeaders());
                    exchange.sendResponseHeaders(200, -1);
                }
                case "POST" -> send(exchange, 200, """
        <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
        <AccessKeyId>assumed</AccessKeyId><SecretAccessKey>secret</SecretAccessKey><SessionToken>session</SessionToken>
        <Expiration>2100-01-01T00:00:00Z</Expiration>
        </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""");
                case "GET" -> send(exchange, 200, """
        <ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>files/a</Key>
        <LastModified>2026-01-01T00:00:00Z</LastModified><ETag>"5d41402abc4b2a76b9719d911017c592"</ETag>
        </Contents></ListBucketResult>""");
                default ->
                    send(exchange, 403, "<Error><Code>AccessDenied</Code><Message>It is locked</Message></Error>");
            }
        }
    }

    private static void send(HttpExchange exchange, int status, String xml) throws IOException {
        byte[] bytes = xml.getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    private S3Blobs blobs(String accessKey) {
        return new S3Blobs(
                new S3Blobs.Server(endpoint, "us-east-1", true).connect(new BackupProperties.S3(accessKey, "secret")),
                "bucket",
                "");
    }

    @Test
    void anUploadHasTheChecksumThatObjectLockNeeds() throws IOException {
        blobs("key").put("files/a", CONTENT);

        assertThat(uploads.getFirst().getFirst("Content-MD5")).isEqualTo("XUFAKrxLKna5cZ2REBfFkg==");
    }

    @Test
    @DisabledIfEnvironmentVariable(
            named = "AWS_ACCESS_KEY_ID",
            matches = ".+",
            disabledReason = "the SDK prefers those keys")
    void aWebIdentityIsExchangedForCredentials(@TempDir Path folder) throws IOException {
        System.setProperty(
                "aws.webIdentityTokenFile",
                Files.writeString(folder.resolve("token"), "token").toString());
        System.setProperty("aws.roleArn", "arn:aws:iam::123456789012:role/backups");
        System.setProperty("aws.configFile", folder.resolve("none").toString());
        System.setProperty("aws.sharedCredentialsFile", folder.resolve("none").toString());

        blobs("").put("files/a", CONTENT);

        assertThat(uploads.getFirst().getFirst("Authorization")).contains("Credential=assumed/");
    }

    @Test
    void aListingVouchesOnlyForTheSameBytes() throws IOException {
        S3Blobs blobs = blobs("key");
        Blobs.Listed listed = blobs.list("files").getFirst();

        assertThat(blobs.vouchesFor(listed, CONTENT)).isTrue();
        assertThat(blobs.vouchesFor(listed, new byte[CONTENT.length])).isFalse();
    }

    @Test
    void aRefusedDeletionFails() {
        assertThatThrownBy(() -> blobs("key").delete("files/a"))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("It is locked");
    }
}
