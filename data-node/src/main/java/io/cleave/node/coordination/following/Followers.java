package io.cleave.node.coordination.following;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.remote.Remotes;
import io.cleave.node.shard.following.Follower;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The changes that users make to followers. */
@Component
public final class Followers {
    private static final int MAX_RULES = 100;

    private final Topologies topologies;
    private final Remotes remotes;
    private final Catalog catalog;
    private final Mirror mirror;

    Followers(Topologies topologies, Remotes remotes, Catalog catalog, Mirror mirror) {
        this.topologies = topologies;
        this.remotes = remotes;
        this.catalog = catalog;
        this.mirror = mirror;
    }

    /** Creates a follower. If its leader is in a data stream, it joins {@code stream}, or else one of the same name. */
    public void follow(
            String name,
            String remote,
            String leaderName,
            @Nullable String stream,
            Map<String, Object> settings,
            Deadline deadline) {
        ToLeader.Leader leader = new LeaderLink(remotes, remote)
                .ask(ToLeader.LIST, List.of(leaderName)).leaders().stream()
                        .filter(each -> each.name().equals(leaderName))
                        .findAny()
                        .orElseThrow(() -> new CleaveException(
                                ErrorCode.INDEX_NOT_FOUND,
                                "no such index [%s:%s], or the remote's user may not follow it"
                                        .formatted(remote, leaderName)));
        if (stream != null && leader.stream() == null) {
            throw Errors.illegalArgument(
                    "[data_stream_name] is given, but [%s] is in no data stream".formatted(leaderName));
        }
        catalog.change(plan(name, remote, leader, stream == null ? leader.stream() : stream, settings), deadline);
    }

    Function<Topology, List<Edit>> plan(
            String name, String remote, ToLeader.Leader leader, @Nullable String stream, Map<String, Object> settings) {
        ToLeader.Description description = new LeaderLink(remotes, remote).ask(ToLeader.DESCRIBE, leader.id());
        Follower follower = new Follower(
                Follower.FORMAT, remote, leader.name(), leader.id(), stream, false, 0, Follower.Progress.NONE);
        return topology -> {
            Edit.CreateCollection creation = mirror.creation(topology, name, description, settings);
            return List.of(creation, follower.storedFor(creation.id()));
        };
    }

    public boolean setPaused(DocumentCollection collection, boolean paused, Deadline deadline) {
        return catalog.change(
                topology -> {
                    Follower follower = of(collection, topology);
                    return follower.paused() == paused
                            ? List.of()
                            : List.of(follower.paused(paused).storedFor(collection.id()));
                },
                deadline);
    }

    /** Makes a follower an ordinary collection. It needs nothing of the leader's cluster. */
    public boolean promote(DocumentCollection collection, boolean evenIfCopying, Deadline deadline) {
        Follower follower = of(collection, topologies.current());
        boolean everywhere = catalog.change(
                topology -> {
                    if (!evenIfCopying && of(collection, topology).progress().copiedThrough() != null) {
                        throw Errors.illegalArgument(
                                "[%s] is still copying its leader, and may lack documents; wait, or give [force=true]"
                                        .formatted(collection.name()));
                    }
                    return List.of(new Edit.RemoveEntry(Follower.ENTRIES.key(collection.id())));
                },
                deadline);
        new LeaderLink(remotes, follower.remote()).lease(collection.id(), follower.leaderId(), Map.of());
        return everywhere;
    }

    private static Follower of(DocumentCollection collection, Topology topology) {
        Follower follower = Follower.ENTRIES.named(topology, collection.id());
        if (follower == null) {
            throw Errors.illegalArgument("index [%s] is not a follower index".formatted(collection.name()));
        }
        return follower;
    }

    /** As in Elasticsearch, a rule passes over the leaders that exist when it is stored. */
    public boolean putRule(String name, AutoFollow.Rule rule, Deadline deadline) {
        var _ = IndexSettings.parseRemap(rule.settings());
        Set<String> existing =
                rule.leaders(remotes).stream().map(ToLeader.Leader::id).collect(Collectors.toCollection(TreeSet::new));
        return catalog.change(
                topology -> {
                    AutoFollow old = AutoFollow.ENTRIES.named(topology, name);
                    if (old == null && AutoFollow.ENTRIES.all(topology).size() >= MAX_RULES) {
                        throw Errors.illegalArgument(
                                "a cluster has at most %d auto-follow patterns".formatted(MAX_RULES));
                    }
                    return old != null && old.rule().equals(rule)
                            ? List.of()
                            : List.of(new AutoFollow(AutoFollow.FORMAT, rule, old == null || old.active(), existing)
                                    .storedAs(name));
                },
                deadline);
    }
}
