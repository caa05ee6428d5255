package io.cleave.node.searchapi;

import io.cleave.node.cluster.Topologies;
import io.cleave.node.dsl.Glob;
import io.cleave.node.dsl.Options;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.mapping.MappedField;
import io.cleave.node.mapping.MappedObject;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.mapping.Mappings;
import io.cleave.node.mapping.Property;
import io.cleave.node.mapping.TextField;
import io.cleave.node.names.IndexOptions;
import io.cleave.node.names.IndexResolver;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** {@code _field_caps} and {@code _mapping/field}, which need only the topology. */
@Component
final class FieldEndpoints implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Mappings mappings;

    FieldEndpoints(Topologies topologies, IndexResolver resolver, Mappings mappings) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.mappings = mappings;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::capabilities, "GET,POST /_field_caps", "GET,POST /{index}/_field_caps")
                .add(this::definitions, "GET /_mapping/field/{fields}", "GET /{index}/_mapping/field/{fields}");
    }

    /** The mappings that a request names, by their collections' names. */
    private Supplier<Map<String, Mapping>> reached(Request request) {
        IndexOptions options = IndexOptions.of(request);
        return () -> {
            Map<String, Mapping> reached = new TreeMap<>();
            resolver.collections(topologies.current(), request.optionalVariable("index"), options)
                    .forEach(collection -> reached.put(collection.name(), mappings.of(collection)));
            return reached;
        };
    }

    private Handler.Work definitions(Request request) {
        Supplier<Map<String, Mapping>> reached = reached(request);
        List<String> patterns = List.of(request.variable("fields").split(",", -1));
        boolean withDefaults = request.flag("include_defaults", false);
        var _ = request.flag("local", false);
        return () -> {
            Map<String, Object> answer = new TreeMap<>();
            reached.get().forEach((index, mapping) -> {
                Map<String, Object> fields = new TreeMap<>();
                patterns.stream()
                        .flatMap(pattern -> mapping.fieldsMatching(pattern).stream())
                        .forEach(field -> {
                            Map<String, Object> definition = new TreeMap<>(withDefaults ? defaults(field) : Map.of());
                            definition.putAll(mapping.definitionOf(field));
                            fields.put(
                                    field.name(),
                                    Map.of(
                                            "full_name",
                                            field.name(),
                                            "mapping",
                                            Map.of(
                                                    field.name()
                                                            .substring(
                                                                    field.name().lastIndexOf('.') + 1),
                                                    definition)));
                        });
                answer.put(index, Map.of("mappings", fields));
            });
            return Response.of(answer);
        };
    }

    private static Map<String, Object> defaults(MappedField field) {
        return field instanceof TextField
                ? Map.of(
                        "index",
                        true,
                        "store",
                        false,
                        "analyzer",
                        "default",
                        "norms",
                        true,
                        "index_options",
                        "positions",
                        "position_increment_gap",
                        100)
                : Map.of("index", true, "store", false, "doc_values", true);
    }

    /** What one collection can do with a field. */
    private record Capability(String index, String type, boolean searchable, boolean aggregatable) {
        static Capability of(String index, @Nullable Property property) {
            return switch (property) {
                case null -> new Capability(index, "unmapped", false, false);
                case MappedObject object -> new Capability(index, object.type(), false, false);
                case MappedField field ->
                    new Capability(index, field.type(), field.isSearchable(), field.hasDocValues());
            };
        }
    }

    private Handler.Work capabilities(Request request) {
        Supplier<Map<String, Mapping>> reached = reached(request);
        Options body = Options.of("field_caps", request.bodyObject());
        List<String> patterns = Stream.concat(request.list("fields").stream(), body.strings("fields").stream())
                .toList();
        body.done();
        if (patterns.isEmpty()) {
            throw Errors.invalid("no fields specified");
        }
        boolean withUnmapped = request.flag("include_unmapped", false);
        return () -> {
            Map<String, Mapping> all = reached.get();
            Map<String, Object> fields = new TreeMap<>();
            for (String name : namesMatching(patterns, all.values())) {
                Map<String, List<Capability>> byType = all.entrySet().stream()
                        .filter(index -> withUnmapped || index.getValue().property(name) != null)
                        .map(index ->
                                Capability.of(index.getKey(), index.getValue().property(name)))
                        .collect(Collectors.groupingBy(Capability::type));
                Map<String, Object> types = new TreeMap<>();
                byType.forEach((type, same) -> types.put(type, describe(type, same, byType.size() > 1)));
                fields.put(name, types);
            }
            return Response.of(Map.of("indices", all.keySet(), "fields", fields));
        };
    }

    /** The names that match, and the objects that they lie in. */
    private static Set<String> namesMatching(List<String> patterns, Collection<Mapping> all) {
        Set<String> names = new TreeSet<>();
        for (Mapping mapping : all) {
            mapping.properties().stream()
                    .map(Property::name)
                    .filter(name -> Glob.matchesAny(patterns, name))
                    .forEach(name -> {
                        names.add(name);
                        for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
                            if (mapping.property(name.substring(0, dot)) instanceof MappedObject object) {
                                names.add(object.name());
                            }
                        }
                    });
        }
        return names;
    }

    private static Map<String, Object> describe(String type, List<Capability> same, boolean namesIndices) {
        Map<String, Object> json = new LinkedHashMap<>(Map.of("type", type, "metadata_field", false));
        if (namesIndices) {
            json.put("indices", same.stream().map(Capability::index).toList());
        }
        Map.<String, Predicate<Capability>>of(
                        "searchable", Capability::searchable, "aggregatable", Capability::aggregatable)
                .forEach((ability, has) -> {
                    List<String> lacking = same.stream()
                            .filter(has.negate())
                            .map(Capability::index)
                            .toList();
                    json.put(ability, lacking.isEmpty());
                    if (!lacking.isEmpty() && lacking.size() < same.size()) {
                        json.put("non_%s_indices".formatted(ability), lacking);
                    }
                });
        return json;
    }
}
