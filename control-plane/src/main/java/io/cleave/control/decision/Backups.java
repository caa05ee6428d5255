package io.cleave.control.decision;

import static java.util.Objects.requireNonNull;

import io.cleave.control.state.Draft;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Restore;
import io.cleave.model.topology.SnapshotHold;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Ends the restores whose shards are made, and drops the holds of snapshots whose node has been removed. */
public final class Backups {
    private Backups() {}

    public static void sweep(Draft draft) {
        Restore.allIn(draft.topology()).forEach((id, restore) -> {
            DocumentCollection collection = draft.topology().collections().get(id);
            if (collection == null || !collection.isBeingMade()) {
                if (collection != null) {
                    restore.joins().forEach((alias, body) -> join(draft, id, alias, body));
                }
                draft.removeEntry(Restore.keyOf(id));
            }
        });
        SnapshotHold.allIn(draft.topology()).stream()
                .filter(hold -> !draft.topology().nodes().containsKey(hold.node()))
                .forEach(hold -> draft.removeEntry(hold.key()));
    }

    /** The alias's writes go where they went before. A stream that was deleted during the restore stays deleted. */
    private static void join(Draft draft, String id, String alias, AliasOptions saved) {
        Map<String, AliasOptions> members = new TreeMap<>();
        draft.topology()
                .published()
                .forEach(member -> members.compute(
                        member.id(), (_, _) -> member.definition().aliases().get(alias)));
        boolean isStream = members.values().stream().anyMatch(AliasOptions::stream);
        if (members.containsKey(id) || draft.topology().named(alias) != null || isStream != saved.stream()) {
            return;
        }
        List<String> writers = members.entrySet().stream()
                .filter(member -> member.getValue().takesWrites(members.size()))
                .map(Map.Entry::getKey)
                .toList();
        // An alias's only collection takes its writes without the mark, and would stop once it has company.
        writers.forEach(writer -> put(
                draft,
                draft.topology().collection(writer),
                alias,
                requireNonNull(members.get(writer)).withWriteIndex(true)));
        put(
                draft,
                draft.topology().collection(id),
                alias,
                !writers.isEmpty() && saved.isWriteIndex() ? saved.withWriteIndex(false) : saved);
        Editor.reviseCatalog(draft);
    }

    private static void put(Draft draft, DocumentCollection collection, String alias, AliasOptions body) {
        Map<String, AliasOptions> aliases =
                new TreeMap<>(collection.definition().aliases());
        if (!body.equals(aliases.put(alias, body))) {
            draft.put(collection.withDefinition(collection.definition().withAliases(aliases)));
        }
    }
}
