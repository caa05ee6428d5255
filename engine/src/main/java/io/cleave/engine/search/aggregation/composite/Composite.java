package io.cleave.engine.search.aggregation.composite;

import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.Bucket;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** A page of the buckets for all combinations of some values, in the order of their keys. Its counts are exact. */
public final class Composite implements Aggregation {
    private static final int MAX_SOURCES = 64;

    private final List<CompositeSource> sources;
    private final Aggregations children;
    private final int size;
    private final @Nullable List<@Nullable Object> after;

    public Composite(Spec spec) {
        Options options = spec.options();
        if (!options.has("sources")) {
            throw Options.illegal("Required [sources]");
        }
        sources = options.list("sources").stream()
                .map(json -> CompositeSource.parse(json, spec))
                .toList();
        if (sources.isEmpty() || sources.size() > MAX_SOURCES) {
            throw Options.illegal("Composite [sources] cannot be null or empty, or more than " + MAX_SOURCES);
        }
        Set<String> names = sources.stream().map(CompositeSource::name).collect(Collectors.toSet());
        Object given = options.take("after");
        if (names.size() < sources.size()) {
            List<String> repeated =
                    new ArrayList<>(sources.stream().map(CompositeSource::name).toList());
            names.forEach(repeated::remove);
            throw Options.illegal("Composite source names must be unique, found duplicates: " + repeated);
        }
        if (given != null && !(given instanceof Map<?, ?> key && key.keySet().equals(names))) {
            throw options.refusal("needs a value for each source in [after]");
        }
        children = spec.children();
        size = options.integer("size", 10, 1, Reducing.MAX_BUCKETS);
        after = given instanceof Map<?, ?> key ? parseKey(key) : null;
    }

    private List<@Nullable Object> parseKey(Map<?, ?> json) {
        List<@Nullable Object> key = new ArrayList<>();
        sources.forEach(source -> key.add(source.parseKey(json.get(source.name()))));
        return key;
    }

    private int compare(List<@Nullable Object> left, List<@Nullable Object> right) {
        int order = 0;
        for (int i = 0; i < sources.size() && order == 0; i++) {
            order = sources.get(i).compare(left.get(i), right.get(i));
        }
        return order;
    }

    @Override
    public String typeName() {
        return "composite";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        return new CompositePages(scope, sources, after, size, children.start(scope));
    }

    @Override
    public Result newResult() {
        TreeMap<List<@Nullable Object>, Bucket> buckets = new TreeMap<>(this::compare);
        return new Result() {
            @Override
            public void merge(WireReader in) {
                for (int left = in.readIntNumber(); left > 0; left--) {
                    List<@Nullable Object> key = new ArrayList<>();
                    sources.forEach(_ -> key.add(Keys.read(in)));
                    MemoryAccount.current().charge(32L * key.size());
                    buckets.computeIfAbsent(key, _ -> new Bucket(key, children)).merge(in);
                    if (buckets.size() > size) {
                        buckets.pollLastEntry();
                    }
                }
            }

            @Override
            public void write(WireWriter out) {
                out.writeNumber(buckets.size());
                buckets.forEach((key, bucket) -> {
                    key.forEach(part -> Keys.write(out, part));
                    bucket.write(out);
                });
            }

            @Override
            public Reduced reduce(Reducing reducing) {
                return new Reduced.Several(
                        buckets.entrySet().stream()
                                .map(entry -> reducing.bucket(
                                        entry.getValue(),
                                        ReducedBucket.Label.named(
                                                "", out -> writeKey(out.json.writeName("key"), entry.getKey()))))
                                .toList(),
                        false,
                        out -> {
                            if (!buckets.isEmpty()) {
                                writeKey(out.json.writeName("after_key"), buckets.lastKey());
                            }
                        });
            }
        };
    }

    private void writeKey(JsonGenerator json, List<?> key) {
        json.writeStartObject();
        for (int i = 0; i < sources.size(); i++) {
            json.writePOJOProperty(sources.get(i).name(), sources.get(i).show(key.get(i)));
        }
        json.writeEndObject();
    }
}
