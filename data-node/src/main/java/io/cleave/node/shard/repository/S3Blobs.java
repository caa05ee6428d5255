package io.cleave.node.shard.repository;

import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.util.DigestUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Blobs as objects under a prefix, in a bucket of S3 or of a server that is compatible with it. */
record S3Blobs(S3Client client, String bucket, String prefix) implements Blobs {
    /** Where a client connects. An empty endpoint stands for Amazon's. */
    record Server(String endpoint, String region, boolean pathStyle) {
        S3Client connect(BackupProperties.S3 keys) {
            S3ClientBuilder builder = S3Client.builder()
                    .httpClientBuilder(UrlConnectionHttpClient.builder())
                    .region(Region.of(region))
                    .forcePathStyle(pathStyle)
                    // Many compatible servers refuse the SDK's optional checksums.
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED);
            if (!endpoint.isEmpty()) {
                builder.endpointOverride(URI.create(endpoint));
            }
            if (!keys.accessKey().isEmpty()) {
                builder.credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(keys.accessKey(), keys.secretKey())));
            }
            return builder.build();
        }
    }

    @Override
    public void put(String name, byte[] content) throws IOException {
        // A bucket with Object Lock refuses an upload without a checksum, and every compatible server knows this one.
        String md5 = Base64.getEncoder().encodeToString(DigestUtils.md5Digest(content));
        var _ = call(() -> client.putObject(
                request -> request.bucket(bucket).key(prefix + name).contentMD5(md5), RequestBody.fromBytes(content)));
    }

    /** The ETag of an object that was put in one piece is its MD5, unless the bucket encrypts with KMS. */
    @Override
    public boolean vouchesFor(Listed blob, byte[] content) {
        return blob.tag() != null && blob.tag().replace("\"", "").equalsIgnoreCase(DigestUtils.md5DigestAsHex(content));
    }

    @Override
    public Optional<byte[]> get(String name) throws IOException {
        return call(() -> {
            try {
                return Optional.of(client.getObjectAsBytes(
                                request -> request.bucket(bucket).key(prefix + name))
                        .asByteArrayUnsafe());
            } catch (NoSuchKeyException _) {
                return Optional.empty();
            }
        });
    }

    @Override
    public List<Listed> list(String folder) throws IOException {
        return call(() ->
                client
                        .listObjectsV2Paginator(
                                request -> request.bucket(bucket).prefix(prefix + folder + "/"))
                        .contents()
                        .stream()
                        .map(object -> new Listed(
                                object.key().substring(prefix.length()), object.lastModified(), object.eTag()))
                        .toList());
    }

    @Override
    public void delete(String name) throws IOException {
        var _ = call(() -> client.deleteObject(request -> request.bucket(bucket).key(prefix + name)));
    }

    private static <T> T call(Supplier<T> request) throws IOException {
        try {
            return request.get();
        } catch (SdkException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
    }
}
