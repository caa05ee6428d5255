package io.cleave.node.shard.repository;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.files.PrivateFiles;
import io.cleave.node.cluster.topology.Topologies;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import software.amazon.awssdk.services.s3.S3Client;

/** Opens repositories from their definitions, which are topology entries in Elasticsearch's JSON form. */
@Component
public final class Repositories {
    private static final String PREFIX = "repository/";

    private final BackupProperties properties;
    private final Topologies topologies;
    private final Map<S3Blobs.Server, S3Client> clients = new ConcurrentHashMap<>();

    Repositories(BackupProperties properties, Topologies topologies) {
        this.properties = properties;
        this.topologies = topologies;
    }

    public static String keyOf(String name) {
        return PREFIX + name;
    }

    /** By name. */
    public static Map<String, Map<String, Object>> definitions(Topology topology) {
        return Entries.under(topology, PREFIX);
    }

    public static CleaveException missing(String name) {
        return new CleaveException(ErrorCode.REPOSITORY_MISSING, "[%s] missing".formatted(name));
    }

    public Repository open(String name) {
        Map<String, Object> definition = topologies.current().entries().get(keyOf(name));
        if (definition == null) {
            throw missing(name);
        }
        return open(name, definition);
    }

    /** Refuses a definition that this node cannot use, and touches no store. */
    public Repository open(String name, Map<String, Object> definition) {
        Options body = Options.body("repository", definition);
        String type = body.string("type", "");
        Options settings = body.object("settings");
        body.done();
        Blobs blobs = switch (type) {
            case "fs" -> folder(required(settings, "location"));
            case "s3" -> bucket(settings);
            default ->
                throw Errors.illegalArgument("a repository's [type] must be [fs] or [s3], not [%s]".formatted(type));
        };
        boolean readOnly = settings.flag("readonly", false);
        // These tune how Elasticsearch lays out its own repositories, and change no answer.
        List.of("compress", "chunk_size").forEach(settings::take);
        settings.done();
        return new Repository(name, definition, blobs, readOnly);
    }

    private Blobs folder(String location) {
        for (String given : properties.roots()) {
            Path root = Path.of(given).toAbsolutePath().normalize();
            Path folder = root.resolve(location).normalize();
            if (folder.startsWith(root)) {
                // Its own parts only: the folder may hold other things too.
                Stream.of(SavedFiles.FOLDER, Repository.SUMMARIES, "contents", FolderBlobs.DRAFTS)
                        .forEach(part -> PrivateFiles.restrict(folder.resolve(part)));
                return new FolderBlobs(folder);
            }
        }
        throw Errors.illegalArgument("the location [%s] is under none of cleave.backup.roots, which on %s are %s"
                .formatted(location, topologies.localNode(), properties.roots()));
    }

    private Blobs bucket(Options settings) {
        String endpoint = settings.string("endpoint", "");
        if (!endpoint.isEmpty() && !endpoint.matches("https?://[\\w.:\\[\\]-]+/?")) {
            throw Errors.illegalArgument("[endpoint] must be such as https://host:port, not [%s]".formatted(endpoint));
        }
        var server = new S3Blobs.Server(
                endpoint,
                settings.string("region", "us-east-1"),
                settings.flag("path_style_access", !endpoint.isEmpty()));
        String base = String.join("/", StringUtils.tokenizeToStringArray(settings.string("base_path", ""), "/"));
        return new S3Blobs(
                clients.computeIfAbsent(server, _ -> server.connect(properties.s3())),
                required(settings, "bucket"),
                base.isEmpty() ? "" : base + "/");
    }

    private static String required(Options settings, String name) {
        String value = settings.string(name, "");
        if (value.isBlank()) {
            throw Errors.illegalArgument("the repository needs the setting [%s]".formatted(name));
        }
        return value;
    }
}
