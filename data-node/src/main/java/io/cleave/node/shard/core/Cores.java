package io.cleave.node.shard.core;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.topology.ControlPlane;
import io.cleave.node.shard.primary.Primary;
import io.cleave.node.shard.replica.Replica;
import io.cleave.node.shard.role.NodeServices;
import io.cleave.node.shard.role.Role;
import io.cleave.node.shard.serving.Readers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.lucene.index.DirectoryReader;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** The cores that the topology puts on this node, and those that its disk still holds. */
@Component
public final class Cores implements Readers, SmartLifecycle {
    /** How long a request waits for a core that is about to have the role that it needs. */
    private static final Duration ROLE_WAIT = Duration.ofMillis(500);

    private static final Pattern FOLDER_NAME = Pattern.compile("(.+)\\.(\\d{1,9})");

    private final NodeServices node;
    private final ControlPlane controlPlane;
    private final Path root;
    private final Map<CoreId, Core> cores = new ConcurrentHashMap<>();
    private Topology reviewed = Topology.NONE;
    private volatile boolean running;

    Cores(NodeServices node, ControlPlane controlPlane, NodeFolder folder) {
        this.node = node;
        this.controlPlane = controlPlane;
        this.root = folder.path().resolve("cores");
    }

    public Primary primary(CoreId id) {
        return core(id).role(Primary.class, ROLE_WAIT);
    }

    Stream<Primary> openPrimaries() {
        return cores.values().stream()
                .flatMap(core -> core.presentRole() instanceof Primary primary ? Stream.of(primary) : Stream.empty());
    }

    Replica replica(CoreId id) {
        return core(id).role(Replica.class, ROLE_WAIT);
    }

    @Override
    public DirectoryReader acquire(CoreId id) {
        Core core = core(id);
        // Checked against the topology itself: by the time that a source's seal commits, each of its copies has that.
        Shard shard = core.shard();
        if (shard == null || !shard.state().ownsRange()) {
            throw unavailable(id, "does not own its range");
        }
        return core.role(Role.class, Duration.ZERO).acquireReader();
    }

    @Override
    public void suspect(CoreId id) {
        if (!core(id).corruptionCheck().findsWhole()) {
            throw unavailable(id, "has damaged files");
        }
    }

    /** A request can overtake the news that the topology has changed. */
    private Core core(CoreId id) {
        Core core = cores.get(id);
        if (core == null) {
            review();
            core = cores.get(id);
        }
        if (core == null) {
            throw unavailable(id, "does not exist");
        }
        return core;
    }

    private CleaveException unavailable(CoreId id, String why) {
        return new CleaveException(
                ErrorCode.UNAVAILABLE_SHARDS,
                "core %s on %s %s".formatted(id, node.topologies().localNode(), why));
    }

    /** Wakes only the cores that a change concerns. Unchanged parts of a topology are the same objects. */
    @SuppressWarnings("ReferenceEquality")
    private synchronized void review() {
        Topology topology = node.topologies().current();
        if (!running || topology.version() == reviewed.version()) {
            return;
        }
        boolean nodesChanged = topology.nodes() != reviewed.nodes();
        for (Core core : cores.values()) {
            String collection = core.id().collectionId();
            if (nodesChanged
                    || topology.collections().get(collection)
                            != reviewed.collections().get(collection)) {
                core.review();
            }
        }
        for (DocumentCollection collection : topology.collections().values()) {
            if (collection != reviewed.collections().get(collection.id())) {
                collection.shards().filter(this::isHere).forEach(shard -> add(collection.coreOf(shard)));
            }
        }
        reviewed = topology;
    }

    private boolean isHere(Shard shard) {
        return shard.copies().contains(node.topologies().localNode());
    }

    private void add(CoreId id) {
        if (!cores.containsKey(id)) {
            Core core =
                    new Core(id, root.resolve(id.collectionId() + "." + id.shard()), node, controlPlane, this::gone);
            cores.put(id, core);
            core.review();
        }
    }

    private synchronized void gone(Core core) {
        cores.remove(core.id(), core);
        Shard shard = core.shard();
        if (running && shard != null && isHere(shard)) {
            add(core.id());
        }
    }

    @Override
    public void start() {
        running = true;
        try {
            for (Path folder : DurableFiles.list(DurableFiles.createFolder(root))) {
                Matcher name = FOLDER_NAME.matcher(folder.getFileName().toString());
                if (name.matches()) {
                    synchronized (this) {
                        add(new CoreId(name.group(1), Integer.parseInt(name.group(2))));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        node.topologies().onChange(_ -> review());
    }

    @Override
    public void stop() {
        synchronized (this) {
            running = false;
        }
        Futures.inParallel(List.copyOf(cores.values()), core -> {
            core.close();
            return core;
        });
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Starts after the transport, and stops after the HTTP server has finished its requests. */
    @Override
    public int getPhase() {
        return Integer.MAX_VALUE - 2500;
    }
}
