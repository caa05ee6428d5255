package io.cleave.model.definition;

/** The settings that bound a collection's mapping. A mapping that exceeds one cannot be loaded. */
public enum MappingLimit {
    TOTAL_FIELDS("index.mapping.total_fields.limit", 1000),
    DEPTH("index.mapping.depth.limit", 20),
    NESTED_FIELDS("index.mapping.nested_fields.limit", 50),
    NESTED_OBJECTS("index.mapping.nested_objects.limit", 10_000);

    private final String setting;
    private final int byDefault;

    MappingLimit(String setting, int byDefault) {
        this.setting = setting;
        this.byDefault = byDefault;
    }

    public String setting() {
        return setting;
    }

    public int byDefault() {
        return byDefault;
    }

    public int in(Definition definition) {
        return Integer.parseInt(
                definition.settings().getOrDefault(setting, byDefault).toString());
    }
}
