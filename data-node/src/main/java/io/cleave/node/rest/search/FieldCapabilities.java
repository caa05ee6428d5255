package io.cleave.node.rest.search;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.Property;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.text.Glob;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.crosscluster.ClusterRequests;
import io.cleave.node.coordination.crosscluster.ClusterResult;
import io.cleave.node.coordination.crosscluster.ClusterScope;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.SearchOptions;
import io.cleave.node.coordination.search.SearchRun;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.index.Mappings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** {@code _field_caps}, over this cluster and its remotes. Each cluster answers from its topology alone. */
@Component
final class FieldCapabilities implements Endpoints {
    private static final long FIELD_BYTES = 512;
    /** For one field in one collection. */
    private static final long ENTRY_BYTES = 40;

    /** What one collection can do with a field. */
    private record Capability(String field, String type, boolean searchable, boolean aggregatable) {
        static final Codec<Capability> CODEC = new Codec<>(
                (out, one) -> out.writeString(one.field)
                        .writeString(one.type)
                        .writeBoolean(one.searchable)
                        .writeBoolean(one.aggregatable),
                in -> new Capability(in.readString(), in.readString(), in.readBoolean(), in.readBoolean()));

        static Capability of(String name, @Nullable Property property) {
            return switch (property) {
                case null -> new Capability(name, "unmapped", false, false);
                case MappedObject object -> new Capability(name, object.type(), false, false);
                case MappedField field ->
                    new Capability(
                            name,
                            field.type(),
                            field.isSearchable(),
                            field.can(Ability.AGGREGATE) || field.can(Ability.LOCATE));
            };
        }
    }

    /** The fields of one collection that were asked for. */
    private record Listing(String index, List<Capability> fields) {
        static final Codec<Listing> CODEC = new Codec<>(
                (out, one) -> out.writeString(one.index).writeList(one.fields, Capability.CODEC::write),
                in -> new Listing(in.readString(), in.readList(Capability.CODEC::read)));
    }

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Mappings mappings;
    private final ClusterRequests clusterRequests;
    private final ClusterRequests.Kind<List<String>, List<Listing>> listing;

    FieldCapabilities(
            Topologies topologies, IndexResolver resolver, Mappings mappings, ClusterRequests clusterRequests) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.mappings = mappings;
        this.clusterRequests = clusterRequests;
        listing = clusterRequests.serve("fields", Codec.STRING.list(), Listing.CODEC.list(), (asked, _) -> {
            ClusterScope share = asked.share();
            return list(
                    share.isLocal() ? "" : share.cluster() + ":", share.expression(), asked.options(), asked.request());
        });
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.READ, this::capabilities, "GET,POST /_field_caps", "GET,POST /{index}/_field_caps");
    }

    private List<Listing> list(
            String prefix, @Nullable String expression, IndexOptions options, List<String> patterns) {
        return resolver.collections(topologies.current(), expression, options).stream()
                .map(collection -> {
                    Mapping mapping = mappings.of(collection);
                    return new Listing(
                            prefix + collection.name(),
                            namesMatching(patterns, mapping).stream()
                                    .map(name -> Capability.of(
                                            name,
                                            mapping.field(name) != null ? mapping.field(name) : mapping.property(name)))
                                    .toList());
                })
                .toList();
    }

    /** The names that match, and the objects that they lie in. */
    private static Set<String> namesMatching(List<String> patterns, Mapping mapping) {
        Set<String> names = new TreeSet<>();
        Stream.concat(mapping.properties().stream().map(Property::name), mapping.runtimeNames().stream())
                .filter(name -> Glob.matchesAny(patterns, name))
                .forEach(name -> {
                    names.add(name);
                    for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
                        if (mapping.property(name.substring(0, dot)) instanceof MappedObject object) {
                            names.add(object.name());
                        }
                    }
                });
        return names;
    }

    private Handler.Work capabilities(Request request) {
        String expression = request.optionalVariable("index");
        IndexOptions options = CommonParameters.indexOptions(request);
        Options body = Options.of("field_caps", request.bodyObject());
        List<String> patterns = Stream.concat(request.list("fields").stream(), body.strings("fields").stream())
                .toList();
        body.done();
        if (patterns.isEmpty()) {
            throw Errors.invalid("no fields specified");
        }
        boolean withUnmapped = request.flag("include_unmapped", false);
        Predicate<Capability> wanted = wanted(request);
        return () -> {
            if (expression == null || !ClusterScope.crossesClusters(expression)) {
                return Response.of(merge(list("", expression, options, patterns), wanted, withUnmapped));
            }
            List<ClusterResult<List<Listing>>> outcomes = clusterRequests.run(
                    listing,
                    clusterRequests.reach(expression, options, Preference.ANY),
                    SearchRun.start(null, SearchOptions.complete(), 0),
                    _ -> patterns);
            Map<String, Object> answer = merge(
                    ClusterResult.answers(outcomes).stream()
                            .flatMap(List::stream)
                            .toList(),
                    wanted,
                    withUnmapped);
            List<Map<String, Object>> failures = outcomes.stream()
                    .flatMap(outcome -> Stream.ofNullable(outcome.failure())
                            .map(failure -> Map.of(
                                    "indices",
                                            List.of(outcome.share().cluster() + ":"
                                                    + outcome.share().expression()),
                                    "failure", Map.of("error", Errors.asMap(failure)))))
                    .toList();
            if (!failures.isEmpty()) {
                answer.putAll(Map.of("failed_indices", failures.size(), "failures", failures));
            }
            return Response.of(answer);
        };
    }

    /** Reads {@code types} and {@code filters}. No metadata field is ever listed. */
    private static Predicate<Capability> wanted(Request request) {
        List<String> types = request.list("types");
        List<String> filters = request.list("filters");
        if (!Set.of("-metadata", "-parent").containsAll(filters) || !request.flag("include_empty_fields", true)) {
            throw Errors.illegalArgument(
                    "[filters] supports only -metadata and -parent, and [include_empty_fields] only true");
        }
        return field -> (field.type.equals("object") || field.type.equals("nested"))
                ? !filters.contains("-parent")
                : types.isEmpty() || types.contains(field.type);
    }

    private static Map<String, Object> merge(
            List<Listing> listings, Predicate<Capability> wanted, boolean withUnmapped) {
        Map<String, Map<String, Capability>> byField = new TreeMap<>();
        listings.forEach(one -> one.fields.stream()
                .filter(wanted)
                .forEach(field -> byField.computeIfAbsent(field.field, _ -> new TreeMap<>())
                        .put(one.index, field)));
        Map<String, Object> fields = new TreeMap<>();
        byField.forEach((name, byIndex) -> {
            MemoryAccount.current()
                    .charge(FIELD_BYTES + ENTRY_BYTES * (withUnmapped ? listings.size() : byIndex.size()));
            if (withUnmapped) {
                Capability unmapped = Capability.of(name, null);
                listings.forEach(one -> byIndex.putIfAbsent(one.index, unmapped));
            }
            Map<String, Map<String, Capability>> byType = new TreeMap<>();
            byIndex.forEach((index, field) ->
                    byType.computeIfAbsent(field.type, _ -> new TreeMap<>()).put(index, field));
            Map<String, Object> types = new TreeMap<>();
            byType.forEach((type, same) -> types.put(type, describe(type, same, byType.size() > 1)));
            fields.put(name, types);
            byIndex.clear();
        });
        return new TreeMap<>(
                Map.of("indices", listings.stream().map(Listing::index).sorted().toList(), "fields", fields));
    }

    private static Map<String, Object> describe(String type, Map<String, Capability> byIndex, boolean namesIndices) {
        Map<String, Object> json = new LinkedHashMap<>(Map.of("type", type, "metadata_field", false));
        if (namesIndices) {
            json.put("indices", byIndex.keySet());
        }
        Map.<String, Predicate<Capability>>of(
                        "searchable", Capability::searchable, "aggregatable", Capability::aggregatable)
                .forEach((ability, has) -> {
                    List<String> lacking = byIndex.entrySet().stream()
                            .filter(index -> !has.test(index.getValue()))
                            .map(Map.Entry::getKey)
                            .toList();
                    json.put(ability, lacking.isEmpty());
                    if (!lacking.isEmpty() && lacking.size() < byIndex.size()) {
                        json.put("non_%s_indices".formatted(ability), lacking);
                    }
                });
        return json;
    }
}
