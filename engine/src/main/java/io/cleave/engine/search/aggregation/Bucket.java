package io.cleave.engine.search.aggregation;

import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.List;

/** A bucket on the coordinator. A node writes it as its count, and then its aggregations. */
final class Bucket {
    final Object key;
    final Aggregations.Results children;
    long count;
    /** The error bounds of the nodes that did report this bucket. */
    long errorsRuledOut;

    Bucket(Object key, Aggregations children) {
        this.key = key;
        this.children = children.newResults();
    }

    void merge(WireReader in) {
        count += in.readNumber();
        children.merge(in);
    }

    void write(WireWriter out) {
        children.write(out.writeNumber(count));
    }

    double value(List<String> path) {
        return path.isEmpty() || path.equals(List.of("doc_count")) ? (double) count : children.value(path);
    }
}
