package io.cleave.node.shard.repository;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * What this node may use for repositories.
 *
 * @param roots the folders under which a repository of the type {@code fs} may lie
 */
@ConfigurationProperties("cleave.backup")
public record BackupProperties(
        @DefaultValue List<String> roots, @DefaultValue S3 s3) {
    /** Without these, the AWS SDK looks for credentials in its usual places. */
    record S3(
            @DefaultValue("") String accessKey,
            @DefaultValue("") String secretKey) {
        @Override
        public String toString() {
            return "S3[...]";
        }
    }
}
