package io.cleave.model.topology;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the user says of a collection, whatever its layout. Data nodes validate it, and the control plane stores it.
 *
 * @param version rises with each change; log entries name the one that they were written under
 * @param replicas the copies that each shard should have beside its primary
 * @param settings by full name, such as {@code index.refresh_interval}; never the shard or replica count
 * @param mapping in Elasticsearch's JSON form
 * @param aliases by name, each in Elasticsearch's JSON form
 */
public record Definition(
        long version,
        int replicas,
        Map<String, Object> settings,
        Map<String, Object> mapping,
        Map<String, Map<String, Object>> aliases) {
    public Definition {
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        mapping = Collections.unmodifiableMap(new TreeMap<>(mapping));
        aliases = Collections.unmodifiableMap(new TreeMap<>(aliases));
    }

    /** The next version, with another mapping. */
    public Definition withMapping(Map<String, Object> mapping) {
        return new Definition(version + 1, replicas, settings, mapping, aliases);
    }
}
