package io.cleave.node.coordination.following;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.topology.AssignedJobs;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.remote.Remotes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Looks for new leaders on behalf of the active rules that fall to this node, by their names. */
@Component
final class AutoFollowJobs extends AssignedJobs<String> {
    private static final Logger LOG = LoggerFactory.getLogger(AutoFollowJobs.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(10);

    private final Remotes remotes;
    private final Catalog catalog;
    private final Followers followers;

    AutoFollowJobs(Topologies topologies, Remotes remotes, Catalog catalog, Followers followers) {
        super(topologies);
        this.remotes = remotes;
        this.catalog = catalog;
        this.followers = followers;
    }

    @Override
    protected List<String> assignedIn(Topology topology) {
        return AutoFollow.ENTRIES.all(topology).entrySet().stream()
                .filter(rule -> rule.getValue().active())
                .map(Map.Entry::getKey)
                .filter(name -> isLocal(workerOf(name, topology)))
                .toList();
    }

    @Override
    protected Job jobFor(String name) {
        return retrying("auto-follow pattern [%s]".formatted(name), RETRY_PAUSE, () -> wakeAfter(name, look(name)));
    }

    private Duration look(String name) {
        Duration pause = INTERVAL;
        AutoFollow auto = AutoFollow.ENTRIES.named(topologies.current(), name);
        if (auto != null) {
            List<ToLeader.Leader> leaders = auto.rule().leaders(remotes);
            Set<String> present = leaders.stream().map(ToLeader.Leader::id).collect(Collectors.toSet());
            for (ToLeader.Leader leader : leaders) {
                try {
                    if (!auto.seen().contains(leader.id())) {
                        follow(name, auto.rule(), leader, present);
                    }
                } catch (CleaveException failure) {
                    LOG.warn(
                            "The auto-follow pattern [{}] cannot follow [{}]: {}",
                            name,
                            leader.name(),
                            failure.reason());
                    pause = RETRY_PAUSE;
                }
            }
        }
        return pause;
    }

    /** The follower and the note that it was made commit together, so one that is later deleted or promoted stays so. */
    private void follow(String name, AutoFollow.Rule rule, ToLeader.Leader leader, Set<String> present) {
        String leaders = leader.stream();
        String stream = leaders == null ? null : rule.nameFor(leaders);
        String follower = leaders == null || stream == null
                ? rule.nameFor(leader.name())
                : DataStream.collectionNameIn(stream, leaders, leader.name());
        Function<Topology, List<Edit>> creation =
                followers.plan(follower, rule.remote(), leader, stream, rule.settings());
        catalog.commit(
                topology -> {
                    AutoFollow auto = AutoFollow.ENTRIES.named(topology, name);
                    if (auto == null || !auto.rule().equals(rule) || auto.seen().contains(leader.id())) {
                        return List.of();
                    }
                    List<Edit> edits = new ArrayList<>(creation.apply(topology));
                    edits.add(auto.having(Stream.concat(
                                            auto.seen().stream().filter(present::contains), Stream.of(leader.id()))
                                    .toList())
                            .storedAs(name));
                    return edits;
                },
                Deadline.after(RETRY_PAUSE));
    }
}
