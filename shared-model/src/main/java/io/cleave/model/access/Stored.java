package io.cleave.model.access;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads a topology entry that this package wrote. */
record Stored(Map<?, ?> fields) {
    String string(String name) {
        return (String) requireNonNull(fields.get(name));
    }

    long number(String name) {
        return ((Number) requireNonNull(fields.get(name))).longValue();
    }

    boolean flag(String name) {
        return (Boolean) requireNonNull(fields.get(name));
    }

    List<String> strings(String name) {
        return ((List<?>) requireNonNull(fields.get(name)))
                .stream().map(String.class::cast).toList();
    }

    List<Stored> objects(String name) {
        return ((List<?>) requireNonNull(fields.get(name)))
                .stream().map(value -> new Stored((Map<?, ?>) value)).toList();
    }

    Map<String, Object> map(String name) {
        Map<String, Object> map = new TreeMap<>();
        ((Map<?, ?>) requireNonNull(fields.get(name))).forEach((key, value) -> map.put((String) key, value));
        return map;
    }
}
