package io.cleave.node.coordination.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.remote.RemoteSettings;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The part of a change to the cluster's settings that concerns remotes. Their credentials never reach the settings. */
@Component
public final class RemoteChanges {
    private final RemoteSettings remotes;

    RemoteChanges(RemoteSettings remotes) {
        this.remotes = remotes;
    }

    /** The change with each setting under its present spelling. */
    public static Map<String, Object> canonical(Map<String, Object> change) {
        Map<String, Object> renamed = new TreeMap<>();
        change.forEach((name, value) -> {
            if (renamed.put(RemoteSettings.canonical(name), value) != null) {
                throw Errors.illegalArgument("the setting [%s] is given twice".formatted(name));
            }
        });
        return renamed;
    }

    /** Takes the credentials out of the changes, and returns them by remote: sealed, or as resets. */
    public Map<String, Object> takeCredentials(Collection<Map<String, Object>> changes) {
        Map<String, Object> credentials = new TreeMap<>();
        for (Map<String, Object> change : changes) {
            for (String name :
                    change.keySet().stream().filter(RemoteSettings::isSecret).toList()) {
                Object value = requireNonNull(change.remove(name));
                Object sealed = Settings.RESET.equals(value) ? value : remotes.seal(name, value);
                credentials.put(requireNonNullElse(RemoteSettings.remoteOf(name), ""), sealed);
            }
        }
        return credentials;
    }

    /**
     * Checks the changed scopes, and returns the edit that stores the credentials. A remote that has lost its seeds loses
     * everything else too, so that a later one of its name is sent no password that was meant for another.
     */
    public Edit settle(
            Topology topology, Collection<Map<String, Object>> scopes, Map<String, Object> changedCredentials) {
        Map<String, Object> before = Entries.clusterSettings(topology);
        Map<String, Object> after = Settings.overlaid(scopes);
        Predicate<@Nullable String> removed = remote ->
                remote != null && RemoteSettings.hasSeeds(before, remote) && !RemoteSettings.hasSeeds(after, remote);
        scopes.forEach(settings -> settings.keySet().removeIf(name -> removed.test(RemoteSettings.remoteOf(name))));
        Map<String, Object> credentials = Settings.changed(
                topology.entries().getOrDefault(RemoteSettings.CREDENTIALS_ENTRY, Map.of()), changedCredentials);
        credentials.keySet().removeIf(removed);
        var _ = remotes.read(Settings.overlaid(scopes), credentials);
        return credentials.isEmpty()
                ? new Edit.RemoveEntry(RemoteSettings.CREDENTIALS_ENTRY)
                : new Edit.PutEntry(RemoteSettings.CREDENTIALS_ENTRY, credentials);
    }
}
