package io.cleave.engine.search.aggregation.tree;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What an aggregation has come to once every node has answered: a tree that can be read, and then rendered. */
public sealed interface Reduced {
    /** Writes the properties of its JSON object. */
    void render(Rendering out);

    /** The number at the rest of a path such as {@code sales>price.max}, or NaN if it has no value. */
    double value(List<String> path);

    /** As {@link #value}, for a script, which can also use what is not a number. */
    default @Nullable Object property(List<String> path) {
        return value(path);
    }

    /** A leaf. */
    non-sealed interface Metric extends Reduced {
        /** Whether it has several values of one kind, of which a path must name one. */
        default boolean hasSeveralValues() {
            return false;
        }
    }

    /** The one bucket of an aggregation such as {@code filter}. */
    record Single(ReducedBucket bucket) implements Reduced {
        @Override
        public void render(Rendering out) {
            bucket.render(out);
        }

        @Override
        public double value(List<String> path) {
            return bucket.value(path);
        }

        @Override
        public @Nullable Object property(List<String> path) {
            return bucket.property(path);
        }
    }

    /**
     * Buckets, in the order in which they are shown.
     *
     * @param header writes the properties that come before them
     */
    record Several(List<ReducedBucket> buckets, boolean keyed, Consumer<Rendering> header) implements Reduced {
        public Several(List<ReducedBucket> buckets, boolean keyed) {
            this(buckets, keyed, _ -> {});
        }

        @Override
        public void render(Rendering out) {
            header.accept(out);
            var _ = keyed ? out.json.writeObjectPropertyStart("buckets") : out.json.writeArrayPropertyStart("buckets");
            for (ReducedBucket bucket : buckets) {
                (keyed ? out.json.writeName(bucket.label().name()) : out.json).writeStartObject();
                bucket.render(out);
                out.json.writeEndObject();
            }
            var _ = keyed ? out.json.writeEndObject() : out.json.writeEndArray();
        }

        @Override
        public double value(List<String> path) {
            return property(path) instanceof Number number ? number.doubleValue() : Double.NaN;
        }

        /** Whether a path counts the buckets, or leads through the one whose name it quotes. */
        static boolean leadsToOneValue(List<String> path) {
            return path.equals(List.of("_bucket_count"))
                    || (!path.isEmpty() && path.getFirst().matches("'.*'"));
        }

        @Override
        public @Nullable Object property(List<String> path) {
            if (path.equals(List.of("_bucket_count"))) {
                return (double) buckets.size();
            }
            String name = path.getFirst().substring(1, path.getFirst().length() - 1);
            return buckets.stream()
                    .filter(bucket -> bucket.label().name().equals(name))
                    .findFirst()
                    .map(bucket -> bucket.property(path.subList(1, path.size())))
                    .orElse(Double.NaN);
        }
    }
}
