package io.cleave.node.shard.repository;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import java.util.Map;
import org.springframework.util.StringUtils;

/**
 * Where a repository is.
 *
 * @param json as it was given, and as it is stored
 */
record RepositoryDefinition(Map<String, Object> json, Store store, boolean readOnly) {
    sealed interface Store {}

    record Folder(String location) implements Store {}

    /** The prefix is empty, or ends with a slash. */
    record Bucket(S3Blobs.Server server, String name, String prefix) implements Store {}

    static RepositoryDefinition read(Map<String, Object> json) {
        Options body = Options.body("repository", json);
        String type = body.string("type", "");
        Options settings = body.object("settings");
        body.done();
        Store store = switch (type) {
            case "fs" -> new Folder(required(settings, "location"));
            case "s3" -> bucket(settings);
            default ->
                throw Errors.illegalArgument("a repository's [type] must be [fs] or [s3], not [%s]".formatted(type));
        };
        boolean readOnly = settings.flag("readonly", false);
        settings.acceptHints("compress", "chunk_size");
        settings.done();
        return new RepositoryDefinition(json, store, readOnly);
    }

    private static Bucket bucket(Options settings) {
        String endpoint = settings.string("endpoint", "");
        if (!endpoint.isEmpty() && !endpoint.matches("https?://[\\w.:\\[\\]-]+/?")) {
            throw Errors.illegalArgument("[endpoint] must be such as https://host:port, not [%s]".formatted(endpoint));
        }
        var server = new S3Blobs.Server(
                endpoint,
                settings.string("region", "us-east-1"),
                settings.flag("path_style_access", !endpoint.isEmpty()));
        String base = String.join("/", StringUtils.tokenizeToStringArray(settings.string("base_path", ""), "/"));
        return new Bucket(server, required(settings, "bucket"), base.isEmpty() ? "" : base + "/");
    }

    private static String required(Options settings, String name) {
        String value = settings.string(name, "");
        if (value.isBlank()) {
            throw Errors.illegalArgument("the repository needs the setting [%s]".formatted(name));
        }
        return value;
    }
}
