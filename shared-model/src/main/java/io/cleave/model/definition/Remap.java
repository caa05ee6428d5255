package io.cleave.model.definition;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A change to a definition that needs every document to be indexed again. What is null stays as it is.
 *
 * @param mapping replaces the whole mapping
 * @param pipeline changes each source on its way
 */
public record Remap(
        @Nullable Map<String, Object> mapping,
        SettingsChange settings,
        @Nullable Integer replicas,
        @Nullable Pipeline pipeline) {
    /** A stored pipeline as it was when the remap was asked for, so that all documents go through the same one. */
    public record Pipeline(String id, Map<String, Object> json) {}

    /** The result has the same version. */
    public Definition appliedTo(Definition definition) {
        return new Definition(
                definition.version(),
                requireNonNullElse(replicas, definition.replicas()),
                settings.appliedTo(definition.settings()),
                requireNonNullElse(mapping, definition.mapping()),
                definition.aliases());
    }

    public Remap withMapping(@Nullable Map<String, Object> mapping) {
        return new Remap(mapping, settings, replicas, pipeline);
    }
}
