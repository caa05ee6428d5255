package io.cleave.cli.load;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** How a field is mapped if the collection does not say. */
enum FieldType {
    BOOLEAN,
    LONG,
    DOUBLE,
    DATE,
    KEYWORD,
    TEXT;

    /** The narrowest type that holds the values of both. */
    FieldType widenedBy(FieldType other) {
        if (this == other) {
            return this;
        }
        Set<FieldType> both = EnumSet.of(this, other);
        if (both.contains(DOUBLE) && (both.contains(LONG) || both.contains(KEYWORD))) {
            return DOUBLE;
        }
        return both.equals(EnumSet.of(LONG, KEYWORD)) ? KEYWORD : TEXT;
    }

    Map<String, Object> definition() {
        return this == TEXT
                ? Map.of("type", "text", "fields", Map.of("keyword", Map.of("type", "keyword", "ignore_above", 256)))
                : Map.of("type", toString());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
