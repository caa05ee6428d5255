package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.List;
import java.util.function.Consumer;
import org.apache.lucene.util.BytesRef;

/** A bucket on the coordinator. A node writes it as its count, and then its aggregations. */
public final class Bucket {
    public final Object key;
    final Aggregations.Results children;
    public long count;
    /** The error bounds of the nodes that did report this bucket. */
    public long errorsRuledOut;

    public Bucket(Object key, Aggregations children) {
        this.key = key;
        this.children = children.newResults();
    }

    public void merge(WireReader in) {
        count += in.readNumber();
        children.merge(in);
    }

    public void write(WireWriter out) {
        children.write(out.writeNumber(count));
    }

    public double value(List<String> path) {
        return path.isEmpty() || path.equals(List.of("doc_count")) ? (double) count : children.value(path);
    }

    /** Adds all that another bucket of the same aggregation holds. */
    public void absorb(Bucket other) {
        merge(new WireReader(stateOf(other::write)));
    }

    public static BytesRef stateOf(Consumer<WireWriter> writer) {
        WireWriter state = new WireWriter(MemoryAccount.current());
        writer.accept(state);
        return state.toBytes();
    }
}
