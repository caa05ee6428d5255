package io.cleave.engine.search.aggregation;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes the aggregations of one answer, and bounds their buckets. */
public final class Rendering {
    static final int MAX_BUCKETS = 65_536;

    final JsonGenerator json;
    final boolean typedKeys;
    final boolean totalsAsNumbers;
    /** Whether one aggregator saw every document, so that no count can be too low. */
    final boolean singleSource;

    private int buckets;

    public Rendering(JsonGenerator json, boolean typedKeys, boolean totalsAsNumbers, boolean singleSource) {
        this.json = json;
        this.typedKeys = typedKeys;
        this.totalsAsNumbers = totalsAsNumbers;
        this.singleSource = singleSource;
    }

    static void checkBuckets(long count) {
        if (count > MAX_BUCKETS) {
            throw new CleaveException(
                    ErrorCode.TOO_MANY_BUCKETS,
                    "Trying to create too many buckets. Must be less than or equal to: [%d]. Page through them with a composite aggregation."
                            .formatted(MAX_BUCKETS));
        }
    }

    /** Starts {@code buckets}, as an object or an array. */
    void startBuckets(boolean keyed) {
        var _ = keyed ? json.writeObjectPropertyStart("buckets") : json.writeArrayPropertyStart("buckets");
    }

    void endBuckets(boolean keyed) {
        var _ = keyed ? json.writeEndObject() : json.writeEndArray();
    }

    /** Starts the object of a bucket, under a name if the buckets are keyed. */
    void startBucket(@Nullable String name) {
        checkBuckets(++buckets);
        (name == null ? json : json.writeName(name)).writeStartObject();
    }

    /** Writes a number, and its text too if the format has one. NaN is null. */
    void number(String name, double value, ValueFormat format) {
        if (Double.isNaN(value)) {
            json.writeNullProperty(name);
            return;
        }
        json.writeNumberProperty(name, value);
        if (format.printer() != null) {
            json.writeStringProperty(name + "_as_string", format.printer().apply(value));
        }
    }

    void key(Object key, ValueFormat format) {
        if (key instanceof Number && format.printer() != null) {
            json.writeStringProperty("key_as_string", format.printer().apply(key));
        }
        json.writePOJOProperty("key", key instanceof Number ? key : format.show(key));
    }
}
