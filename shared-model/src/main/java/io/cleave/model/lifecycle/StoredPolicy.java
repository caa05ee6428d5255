package io.cleave.model.lifecycle;

import static java.util.Objects.requireNonNull;

import io.cleave.model.topology.EntryType;
import java.util.Map;
import java.util.TreeMap;

/**
 * A lifecycle policy as the topology holds it.
 *
 * @param version rises with each change
 * @param given the policy in the JSON form in which it was given
 */
public record StoredPolicy(int version, String modifiedDate, Map<String, Object> given, Policy policy) {
    public static final EntryType<StoredPolicy> ENTRIES =
            new EntryType<>(Policy.ENTRY_PREFIX, (_, entry) -> from(entry));

    @SuppressWarnings("unchecked") // toEntry wrote it.
    private static StoredPolicy from(Map<String, Object> entry) {
        Map<String, Object> given = (Map<String, Object>) requireNonNull(entry.get("policy"));
        return new StoredPolicy(
                ((Number) entry.getOrDefault("version", 1)).intValue(),
                String.valueOf(entry.get("modified_date")),
                given,
                Policy.parse(given));
    }

    public Map<String, Object> toEntry() {
        return new TreeMap<>(Map.of("version", version, "modified_date", modifiedDate, "policy", given));
    }
}
