package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.util.Map;

/** How a collection lays its documents out on disk. No answer depends on it. */
public enum IndexMode {
    STANDARD,
    /** Values are kept once, sources are compressed harder, and numbers have a sparse index in place of a tree. */
    LOGSDB;

    public static final String SETTING = "index.mode";

    static IndexMode of(Map<String, Object> settings) {
        return Options.of("settings", settings).choice(SETTING, STANDARD);
    }
}
