package io.cleave.node.coordination.following;

import io.cleave.engine.support.json.Json;
import io.cleave.model.control.Edit;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.EntryType;
import io.cleave.node.coordination.remote.Remotes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * A rule that follows each new collection of a remote whose name, or whose stream's name, matches. It is an entry of the topology.
 *
 * @param seen the ids of the leaders that it has followed, or that were there before it
 */
public record AutoFollow(int format, Rule rule, boolean active, Set<String> seen) {
    public static final int FORMAT = 1;
    public static final String LEADER_NAME = "{{leader_index}}";
    public static final EntryType<AutoFollow> ENTRIES =
            new EntryType<>("auto-follow/", (_, json) -> Json.MAPPER.convertValue(json, AutoFollow.class));

    /** In {@code naming}, {@link #LEADER_NAME} stands for the name of the leader or of its stream. */
    public record Rule(
            String remote,
            List<String> patterns,
            List<String> exclusions,
            String naming,
            Map<String, Object> settings) {
        List<ToLeader.Leader> leaders(Remotes remotes) {
            return new LeaderLink(remotes, remote)
                    .ask(ToLeader.LIST, patterns).leaders().stream()
                            .filter(leader -> !Glob.matchesAny(
                                    exclusions, Objects.requireNonNullElse(leader.stream(), leader.name())))
                            .toList();
        }

        String nameFor(String leaders) {
            return naming.replace(LEADER_NAME, leaders);
        }
    }

    public AutoFollow active(boolean active) {
        return new AutoFollow(format, rule, active, seen);
    }

    AutoFollow having(Collection<String> seen) {
        return new AutoFollow(format, rule, active, new TreeSet<>(seen));
    }

    public Edit storedAs(String name) {
        return new Edit.PutEntry(ENTRIES.key(name), Json.objectOf(this));
    }
}
