package io.cleave.node.coordination.catalog;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The templates that agents expect to find, such as the one for {@code logs-*-*}. They are part of the program and not of
 * the topology, and yield to any stored template.
 */
public final class BuiltInTemplates {
    private static final List<Template> ALL = load();

    private BuiltInTemplates() {}

    private static List<Template> load() {
        try (InputStream in = requireNonNull(BuiltInTemplates.class.getResourceAsStream("/built-in-templates.json"))) {
            Options byKind = Options.body("templates", Json.MAPPER.readValue(in, Object.class));
            List<Template> templates = new ArrayList<>();
            for (Template.Kind kind : Template.Kind.values()) {
                Options byName = byKind.object(kind.label());
                byName.keys().forEach(name -> templates.add(Template.read(kind, name, byName.map(name))));
            }
            return List.copyOf(templates);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static @Nullable Template named(Template.Kind kind, String name) {
        return ALL.stream()
                .filter(template -> template.kind() == kind && template.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    static List<Template> all() {
        return ALL;
    }

    static Optional<Template> forStream(String name) {
        return Template.matching(ALL, name).reversed().stream().findFirst();
    }

    /** The one from which a first write would make a stream of this name. */
    public static Optional<Template> forWrite(Topology topology, String name) {
        return forStream(name)
                .filter(_ -> ClusterSettings.BUILT_IN_TEMPLATES.in(Entries.clusterSettings(topology))
                        && Template.forName(topology, name).isEmpty()
                        && Template.matching(Template.Kind.TEMPLATE.in(topology), name)
                                .isEmpty());
    }
}
