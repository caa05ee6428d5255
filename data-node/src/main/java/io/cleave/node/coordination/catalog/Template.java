package io.cleave.node.coordination.catalog;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.EntryType;
import io.cleave.model.topology.Topology;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What new collections with matching names start from, or a component of that.
 *
 * @param rank the {@code order} of a legacy template, or the {@code priority} of an index template
 * @param optionalComponents those of the components that need not exist
 * @param notes {@code version}, {@code _meta} and {@code deprecated}, which are only kept
 */
public record Template(
        Kind kind,
        String name,
        List<String> patterns,
        long rank,
        List<String> components,
        List<String> optionalComponents,
        Blueprint blueprint,
        boolean makesStreams,
        @Nullable Boolean allowsAutoCreate,
        Map<String, Object> notes) {

    /** Each is served under its name with a leading underscore, and stored under its name and a slash. */
    public enum Kind {
        TEMPLATE,
        INDEX_TEMPLATE,
        COMPONENT_TEMPLATE;

        @SuppressWarnings("ImmutableEnumChecker") // Only its cache changes.
        private final EntryType<Template> entries =
                new EntryType<>(label() + "/", (name, json) -> read(this, name, json));

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public String key(String name) {
            return entries.key(name);
        }

        /** The stored templates of this kind, by name. */
        public List<Template> in(Topology topology) {
            return List.copyOf(entries.all(topology).values());
        }

        public @Nullable Template named(Topology topology, String name) {
            return entries.named(topology, name);
        }
    }

    public static Template read(Kind kind, String name, Map<String, Object> json) {
        Options body = Options.body(kind.label(), json);
        List<String> patterns = kind == Kind.COMPONENT_TEMPLATE ? List.of() : body.strings("index_patterns");
        if (patterns.isEmpty() && kind != Kind.COMPONENT_TEMPLATE) {
            throw Errors.invalid("index patterns are missing");
        }
        patterns.forEach(
                pattern -> Names.checkTemplate(pattern.replace('*', 'x').toLowerCase(Locale.ROOT)));
        Map<String, Object> notes = new TreeMap<>();
        if (body.has("version")) {
            notes.put("version", body.whole("version", 0));
        }
        if (body.has("_meta")) {
            notes.put("_meta", body.map("_meta"));
        }
        if (body.has("deprecated")) {
            notes.put("deprecated", body.flag("deprecated", false));
        }
        long rank = switch (kind) {
            case TEMPLATE -> body.whole("order", 0);
            case INDEX_TEMPLATE -> body.whole("priority", 0);
            case COMPONENT_TEMPLATE -> 0;
        };
        List<String> components = kind == Kind.INDEX_TEMPLATE ? body.strings("composed_of") : List.of();
        List<String> optional =
                kind == Kind.INDEX_TEMPLATE ? body.strings("ignore_missing_component_templates") : List.of();
        Boolean autoCreate = (kind == Kind.INDEX_TEMPLATE && body.has("allow_auto_create"))
                ? (Boolean) body.flag("allow_auto_create", false)
                : null;
        Blueprint blueprint = kind == Kind.TEMPLATE ? Blueprint.read(body) : Blueprint.readAll(body.object("template"));
        boolean makesStreams = kind == Kind.INDEX_TEMPLATE && body.has("data_stream");
        if (makesStreams) {
            Options stream = body.object("data_stream");
            stream.oneOf("hidden", "false");
            stream.oneOf("allow_custom_routing", "false");
            stream.done();
        }
        body.done();
        return new Template(
                kind, name, patterns, rank, components, optional, blueprint, makesStreams, autoCreate, notes);
    }

    /** In Elasticsearch's form, which {@link #read} takes back. */
    public Map<String, Object> shown(boolean flatSettings) {
        Map<String, Object> shown = new LinkedHashMap<>();
        Map<String, Object> parts = blueprint.shown(flatSettings);
        if (kind != Kind.COMPONENT_TEMPLATE) {
            shown.put("index_patterns", patterns);
        }
        if (kind == Kind.TEMPLATE) {
            shown.put("order", rank);
            shown.putAll(parts);
        } else {
            parts.values().removeIf(Map.of()::equals);
            shown.put("template", parts);
        }
        if (kind == Kind.INDEX_TEMPLATE) {
            shown.put("composed_of", components);
            if (rank != 0) {
                shown.put("priority", rank);
            }
        }
        if (makesStreams) {
            shown.put("data_stream", Map.of("hidden", false, "allow_custom_routing", false));
        }
        if (!optionalComponents.isEmpty()) {
            shown.put("ignore_missing_component_templates", optionalComponents);
        }
        if (allowsAutoCreate != null) {
            shown.put("allow_auto_create", allowsAutoCreate);
        }
        shown.putAll(notes);
        return shown;
    }

    /** The index template of the highest priority that matches; without one, every legacy template that does. */
    static Blueprint blueprintFor(Topology topology, String collection) {
        List<Template> matching = matching(Kind.INDEX_TEMPLATE.in(topology), collection);
        if (!matching.isEmpty()) {
            return matching.getLast().composed(topology);
        }
        return overlaid(Kind.TEMPLATE.in(topology), collection);
    }

    /** What those of some legacy templates that match a name come to. */
    static Blueprint overlaid(List<Template> legacy, String collection) {
        return matching(legacy, collection).stream()
                .map(Template::blueprint)
                .reduce(Blueprint.EMPTY, Blueprint::overlaidBy);
    }

    /** The stored index template of the highest priority that matches a name. */
    public static Optional<Template> forName(Topology topology, String name) {
        return matching(Kind.INDEX_TEMPLATE.in(topology), name).reversed().stream()
                .findFirst();
    }

    /** The same, if it makes that name a data stream. */
    public static Optional<Template> forStream(Topology topology, String name) {
        return forName(topology, name).filter(Template::makesStreams);
    }

    /** What a stream of this name takes its next collection from: a stored template or, if none matches, a built-in one. */
    public static Optional<Template> ofStream(Topology topology, String name) {
        return forName(topology, name)
                .or(() -> BuiltInTemplates.forStream(name))
                .filter(Template::makesStreams);
    }

    public static List<Template> matching(List<Template> templates, String collection) {
        return templates.stream()
                .filter(template -> Glob.matchesAny(template.patterns, collection))
                .sorted(Comparator.comparingLong(Template::rank))
                .toList();
    }

    /** The components in order, and then this template's own blueprint. */
    public Blueprint composed(Topology topology) {
        return composed(component -> Kind.COMPONENT_TEMPLATE.named(topology, component));
    }

    /** The same, with the component that would be stored under each name. */
    Blueprint composed(Function<String, @Nullable Template> byName) {
        Blueprint composed = makesStreams ? DataStream.BASE : Blueprint.EMPTY;
        for (String component : components) {
            Template stored = byName.apply(component);
            stored = stored != null ? stored : BuiltInTemplates.named(Kind.COMPONENT_TEMPLATE, component);
            if (stored == null && optionalComponents.contains(component)) {
                continue;
            }
            if (stored == null) {
                throw new CleaveException(
                        ErrorCode.INVALID_INDEX_TEMPLATE,
                        "index template [%s] specifies component template [%s], which does not exist"
                                .formatted(name, component));
            }
            composed = composed.overlaidBy(stored.blueprint);
        }
        return composed.overlaidBy(blueprint);
    }

    public boolean overlaps(Template other) {
        return !namesSharedWith(other).isEmpty();
    }

    /** A name for each pair of patterns that match a common one. As few other patterns as possible match it. */
    List<String> namesSharedWith(Template other) {
        return patterns.stream()
                .flatMap(own -> other.patterns.stream().flatMap(theirs -> sharedName(own, theirs).stream()))
                .toList();
    }

    private static Optional<String> sharedName(String one, String other) {
        String name;
        if (one.contains("*") && other.contains("*")) {
            // If any name fits both, then so does the one with the longer start, both middles, and the longer end.
            String start = one.indexOf('*') > other.indexOf('*') ? one : other;
            String end = one.length() - one.lastIndexOf('*') > other.length() - other.lastIndexOf('*') ? one : other;
            name = (start.substring(0, start.indexOf('*'))
                            + middle(one)
                            + middle(other)
                            + end.substring(end.lastIndexOf('*')))
                    .replace('*', '#');
        } else {
            name = one.contains("*") ? other : one;
        }
        return Optional.of(name).filter(_ -> Glob.matches(one, name) && Glob.matches(other, name));
    }

    private static String middle(String pattern) {
        return pattern.substring(pattern.indexOf('*'), pattern.lastIndexOf('*') + 1);
    }
}
