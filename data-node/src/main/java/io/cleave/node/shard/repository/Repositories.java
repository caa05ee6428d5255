package io.cleave.node.shard.repository;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.files.PrivateFiles;
import io.cleave.node.cluster.topology.Topologies;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import software.amazon.awssdk.services.s3.S3Client;

/** Opens repositories from their definitions, which are topology entries in Elasticsearch's JSON form. */
@Component
public final class Repositories {
    private static final String PREFIX = "repository/";
    private static final EntryType<RepositoryDefinition> ENTRIES =
            new EntryType<>(PREFIX, (_, json) -> RepositoryDefinition.read(json));

    private final BackupProperties properties;
    private final Topologies topologies;
    private final Map<S3Blobs.Server, S3Client> clients = new ConcurrentHashMap<>();

    Repositories(BackupProperties properties, Topologies topologies) {
        this.properties = properties;
        this.topologies = topologies;
    }

    public static String keyOf(String name) {
        return ENTRIES.key(name);
    }

    /** By name. */
    public static Map<String, Map<String, Object>> definitions(Topology topology) {
        return Entries.under(topology, PREFIX);
    }

    public static CleaveException missing(String name) {
        return new CleaveException(ErrorCode.REPOSITORY_MISSING, "[%s] missing".formatted(name));
    }

    public Repository open(String name) {
        RepositoryDefinition definition = ENTRIES.named(topologies.current(), name);
        if (definition == null) {
            throw missing(name);
        }
        return open(name, definition);
    }

    /** Refuses a definition that this node cannot use, and touches no store. */
    public Repository open(String name, Map<String, Object> definition) {
        return open(name, RepositoryDefinition.read(definition));
    }

    private Repository open(String name, RepositoryDefinition definition) {
        Blobs blobs = switch (definition.store()) {
            case RepositoryDefinition.Folder(String location) -> folder(location);
            case RepositoryDefinition.Bucket(S3Blobs.Server server, String bucket, String prefix) ->
                new S3Blobs(clients.computeIfAbsent(server, _ -> server.connect(properties.s3())), bucket, prefix);
        };
        return new Repository(name, definition.json(), blobs, definition.readOnly());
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
}
