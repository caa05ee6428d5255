package io.cleave.node.storage.index;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.SynonymSets;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The sets of synonyms, which are entries of the topology. Analysers read them there, so a change needs no reload. */
public final class StoredSynonyms {
    public static final String PREFIX = "synonyms/";

    private static final String RULES = "rules";

    /** Each set's rules, by their ids. */
    public static final EntryType<SortedMap<String, String>> BY_ID =
            new EntryType<>(PREFIX, (_, entry) -> rules(entry));

    private static final EntryType<List<String>> TEXTS =
            new EntryType<>(PREFIX, (_, entry) -> List.copyOf(rules(entry).values()));

    private StoredSynonyms() {}

    private static SortedMap<String, String> rules(Map<String, Object> entry) {
        SortedMap<String, String> rules = new TreeMap<>();
        Options.of(RULES, entry.get(RULES)).entries().forEach((id, rule) -> rules.put(id, rule.toString()));
        return Collections.unmodifiableSortedMap(rules);
    }

    public static Edit put(String set, Map<String, String> rules) {
        return new Edit.PutEntry(BY_ID.key(set), Map.of(RULES, rules));
    }

    public static SynonymSets in(Supplier<Topology> topology) {
        return set -> TEXTS.named(topology.get(), set);
    }

    /** As {@link #check}, if the change that made the settings names a set. */
    public static void checkChange(Map<String, Object> change, Map<String, Object> settings, Topology topology) {
        if (!Analysis.synonymSetsIn(change).isEmpty()) {
            check(settings, in(() -> topology));
        }
    }

    /** Refuses settings that name a set which is missing, or which their filters cannot use. */
    public static void check(Map<String, Object> settings, SynonymSets sets) {
        if (!Analysis.synonymSetsIn(settings).isEmpty()) {
            Analysis.of(settings, sets).checkSynonymSets();
        }
    }
}
