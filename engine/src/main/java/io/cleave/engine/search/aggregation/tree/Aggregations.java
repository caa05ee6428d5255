package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** The named aggregations of a search, or of each bucket of another aggregation. */
public final class Aggregations {
    private static final int MAX_DEPTH = 50;
    private static final int MAX_COUNT = 1000;
    /** A bucket with its key, and its entry in a map. */
    private static final int BUCKET_BYTES = 160;

    private static final int RESULT_BYTES = 112;

    private record Named(
            String name, Aggregation aggregation, @Nullable Object meta, Aggregations children) {}

    private final List<Named> members = new ArrayList<>();
    private final PipelineAggregations pipelines = new PipelineAggregations();
    private final Fields fields;
    private int count;

    private Aggregations(Fields fields) {
        this.fields = fields;
    }

    /** Makes each type of aggregation. */
    public interface Types {
        Aggregation create(Spec spec);

        /** Null if the type is not that of a pipeline aggregation. */
        @Nullable
        PipelineAggregation createPipeline(Spec spec);
    }

    public static Aggregations parse(@Nullable Object json, List<Mapping> mappings, long now, Types types) {
        Fields fields = new Fields(mappings, now);
        Aggregations all = parse(json, null, fields, types, now, 0);
        // They are written last, since a sampler counts its matches only when it is written.
        fields.backgrounds()
                .forEach(background -> all.members.add(new Named("", background, null, new Aggregations(fields))));
        return all;
    }

    /** Whether these aggregations may report on documents that the query does not match. */
    public static boolean looksPastTheQuery(@Nullable Object json) {
        return anyOf(
                        json,
                        object -> Stream.of("global", "significant_terms", "significant_text", "children", "parent")
                                .anyMatch(object::containsKey))
                || listsUnmatchedTerms(json);
    }

    /** Whether they may name terms that no matching document has. */
    public static boolean listsUnmatchedTerms(@Nullable Object json) {
        return anyOf(
                json,
                object -> object.get("terms") instanceof Map<?, ?> terms
                        && terms.get("min_doc_count") != null
                        && Options.of("terms", terms).number("min_doc_count", 1) == 0);
    }

    private static boolean anyOf(@Nullable Object json, Predicate<Map<?, ?>> test) {
        return json instanceof Map<?, ?> object
                && (test.test(object) || object.values().stream().anyMatch(inner -> anyOf(inner, test)));
    }

    /** The fields that they read. */
    public List<AggregatedField> fields() {
        return fields.used();
    }

    /** Takes the aggregations out of an object, under either of their names. */
    public static @Nullable Object take(Options options) {
        return options.take(options.has("aggs") ? "aggs" : "aggregations");
    }

    private static Aggregations parse(
            @Nullable Object json, Spec.@Nullable Parent parent, Fields fields, Types types, long now, int depth) {
        Aggregations all = new Aggregations(fields);
        Options.of("aggs", json).entries().forEach((name, value) -> {
            Options outer = Options.of(name, value);
            if (depth >= MAX_DEPTH || name.chars().anyMatch(letter -> "[]>".indexOf(letter) >= 0)) {
                throw outer.refusal("has one of [, ] and > in its name, or is nested deeper than " + MAX_DEPTH);
            }
            Object meta = outer.take("meta");
            Object inner = take(outer);
            String type = outer.soleKey("type of aggregation");
            Object given = outer.required(type);
            Aggregations children = parse(inner, new Spec.Parent(type, given, parent), fields, types, now, depth + 1);
            all.count += 1 + children.count;
            if (all.count > MAX_COUNT) {
                throw Options.illegal("a search may have at most %d aggregations".formatted(MAX_COUNT));
            }
            if (given instanceof Map<?, ?> own && own.containsKey("percents") && own.get("percents") == null) {
                throw outer.refusal("cannot have null for [percents]");
            }
            Spec spec = new Spec(name, type, parent, Options.of(type, given), children, fields, now);
            PipelineAggregation pipeline = types.createPipeline(spec);
            if (pipeline == null) {
                all.members.add(new Named(name, types.create(spec), meta, children));
            } else {
                all.pipelines.add(spec, meta, pipeline);
            }
            spec.options().done();
        });
        all.pipelines.order(all::named);
        return all;
    }

    private @Nullable Aggregation named(String name) {
        return members.stream()
                .filter(member -> member.name.equals(name))
                .map(Named::aggregation)
                .findFirst()
                .orElse(null);
    }

    boolean hasPipelines() {
        return !pipelines.isEmpty();
    }

    /** Whether none of them looks at documents. */
    public boolean isEmpty() {
        return members.isEmpty();
    }

    /** Aggregates what the scope's query matches, writes what {@link Results#merge} reads, and counts the matches. */
    public long run(Scope scope, WireWriter out) throws IOException {
        Aggregation.Aggregator aggregator = start(scope);
        long matches = Batches.feed(scope, scope.query(), aggregator::open, aggregator::shortCut);
        aggregator.write(0, out);
        return matches;
    }

    public Aggregation.Aggregator start(Scope scope) throws IOException {
        List<Aggregation.Aggregator> aggregators = new ArrayList<>();
        for (Named member : members) {
            aggregators.add(member.aggregation.start(scope));
        }
        return new Aggregation.Aggregator() {
            @Override
            public Aggregation.Sink open(LeafReaderContext leaf) throws IOException {
                Aggregation.Sink[] sinks = new Aggregation.Sink[aggregators.size()];
                for (int i = 0; i < sinks.length; i++) {
                    sinks[i] = aggregators.get(i).open(leaf);
                }
                return rows -> {
                    for (int i = 0; i < sinks.length && rows.size > 0; i++) {
                        sinks[i].accept(rows);
                    }
                };
            }

            @Override
            public @Nullable IORunnable shortCut(LeafReaderContext leaf) throws IOException {
                List<IORunnable> all = new ArrayList<>();
                for (Aggregation.Aggregator aggregator : aggregators) {
                    IORunnable shortCut = aggregator.shortCut(leaf);
                    if (shortCut == null) {
                        return null;
                    }
                    all.add(shortCut);
                }
                return () -> IOUtils.applyToAll(all, IORunnable::run);
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                for (Aggregation.Aggregator aggregator : aggregators) {
                    aggregator.write(bucket, out);
                }
            }
        };
    }

    public Results newResults() {
        return new Results();
    }

    /** The result of each, for one bucket. */
    public final class Results {
        private final List<Aggregation.Result> results = new ArrayList<>(members.size());

        /** They are charged to the current account. */
        private Results() {
            MemoryAccount.current().charge(BUCKET_BYTES + (long) RESULT_BYTES * members.size());
            members.forEach(member -> results.add(member.aggregation.newResult()));
        }

        public void merge(WireReader in) {
            results.forEach(result -> result.merge(in));
        }

        public void write(WireWriter out) {
            results.forEach(result -> result.write(out));
        }

        /** The answer's tree. With a {@code singleSource}, one aggregator saw every document. */
        public ReducedAggregations reduce(boolean singleSource) {
            Reducing reducing = new Reducing(singleSource);
            for (int i = members.size() - fields.backgrounds().size(); i < members.size(); i++) {
                reducing.backgrounds.put(members.get(i).aggregation, results.get(i));
            }
            return reduce(reducing);
        }

        ReducedAggregations reduce(Reducing reducing) {
            ReducedAggregations reduced = new ReducedAggregations(members.size());
            for (int i = 0; i < members.size(); i++) {
                Named member = members.get(i);
                if (!reducing.backgrounds.containsKey(member.aggregation)) {
                    Reduced own = results.get(i).reduce(reducing);
                    reduced.add(new ReducedAggregations.Entry(
                            member.name,
                            member.aggregation.typeName(),
                            member.meta,
                            member.children.pipelines.applyToParent(own)));
                }
            }
            pipelines.addSiblings(reduced);
            return reduced;
        }

        public double value(List<String> path) {
            for (int i = 0; i < members.size(); i++) {
                if (members.get(i).name.equals(path.getFirst())) {
                    return results.get(i).value(path.subList(1, path.size()));
                }
            }
            throw Options.illegal(
                    "Invalid aggregation order path: there is no aggregation named [%s]".formatted(path.getFirst()));
        }
    }
}
