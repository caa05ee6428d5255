package io.cleave.engine.schema.mapping;

/** Something that a search may ask of a field. */
public enum Ability {
    /** Finding a value, with {@code term}, {@code terms} or {@code match}. */
    TERM,
    RANGE,
    SORT,
    /** Aggregating, collapsing, and showing doc values. */
    AGGREGATE,
    /** Measuring distances from its doc values, which are points on the earth. */
    LOCATE,
    /** Scoring by the weight that a document gives a token. */
    WEIGH,
    /** Showing in the {@code fields} of a hit. */
    FETCH
}
