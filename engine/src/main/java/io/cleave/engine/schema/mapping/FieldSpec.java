package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.support.json.Options;
import java.util.Map;

/** A field's definition, as its type reads it. */
record FieldSpec(String name, String type, Options options, Analysis analysis, Map<String, Object> settings) {
    /** An option that the collection's settings may give a default, as {@code index.mapping.coerce} does. */
    boolean inherited(String option, boolean fallback) {
        return options.flag(option, Options.of("settings", settings).flag("index.mapping." + option, fallback));
    }

    private static final Analysis NO_ANALYSIS = Analysis.of(Map.of());

    /** For a field that no mapping defines. */
    static FieldSpec plain(String name, String type, Map<String, Object> options) {
        return new FieldSpec(name, type, Options.of(name, options), NO_ANALYSIS, Map.of());
    }
}
