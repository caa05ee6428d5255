package io.cleave.engine.search.aggregation.values;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;

/** Values that are worked out for each document. Terms are numbered as they are met. */
public final class ComputedSeries implements Series {
    /** Gives the keys of the documents of a segment, which are asked for in order. */
    @FunctionalInterface
    public interface Source {
        Documents open(LeafReaderContext leaf) throws IOException;
    }

    @FunctionalInterface
    public interface Documents {
        List<?> keysOf(int doc) throws IOException;
    }

    private static final int TERM_BYTES = 128;

    private final Scope scope;
    private final Source source;
    private final ValueFormat format;
    private final Map<Object, Integer> numbers = new HashMap<>();
    private final List<Object> terms = new ArrayList<>();
    private boolean sorted;

    public ComputedSeries(Scope scope, ValueFormat format, Source source) {
        this.scope = scope;
        this.format = format;
        this.source = source;
    }

    private long valueOf(Object key) {
        if (!(key instanceof BytesRef term)) {
            return format.encode(key);
        }
        Integer known = numbers.get(term);
        if (known != null) {
            return known;
        }
        if (sorted) {
            throw Options.illegal("the script of a composite source must give the same values each time");
        }
        scope.searchMemory().charge(TERM_BYTES + term.length);
        numbers.put(term, terms.size());
        terms.add(term);
        return terms.size() - 1L;
    }

    @Override
    public Column.Cursor open(LeafReaderContext leaf) throws IOException {
        Documents documents = source.open(leaf);
        return (rows, into) -> {
            into.clear();
            List<?> keys = List.of();
            for (int row = 0; row < rows.size; row++) {
                keys = row > 0 && rows.docs[row] == rows.docs[row - 1] ? keys : documents.keysOf(rows.docs[row]);
                int first = into.size;
                for (int i = 0; i < keys.size(); i++) {
                    into.add(rows.docs[row], rows.buckets[row], valueOf(keys.get(i)));
                }
                if (keys.size() > 1) {
                    Arrays.sort(into.values, first, into.size);
                }
            }
        };
    }

    /** Meets all terms beforehand, so that their numbers are in their order. */
    public ComputedSeries ordered() throws IOException {
        if (format.kind() == ValueFormat.Kind.BYTES) {
            Batches.feed(
                    scope,
                    scope.matches(),
                    leaf -> {
                        Documents documents = source.open(leaf);
                        return rows -> {
                            for (int row = 0; row < rows.size; row++) {
                                meet(documents, rows.docs[row]);
                            }
                        };
                    },
                    _ -> null);
            terms.sort(Keys::compare);
            IntStream.range(0, terms.size()).forEach(number -> numbers.put(terms.get(number), number));
            sorted = true;
        }
        return this;
    }

    private void meet(Documents documents, int doc) throws IOException {
        try {
            documents.keysOf(doc).forEach(key -> {
                var _ = valueOf(key);
            });
        } catch (CleaveException failure) {
            // A filter above may keep this document out. If none does, the script fails again.
            if (failure.code() != ErrorCode.SCRIPT) {
                throw failure;
            }
        }
    }

    @Override
    public Object key(long value) {
        return format.kind() == ValueFormat.Kind.BYTES ? terms.get((int) value) : format.decode(value);
    }

    @Override
    public int compare(long left, long right) {
        return format.kind() == ValueFormat.Kind.BYTES
                ? Keys.compare(key(left), key(right))
                : Long.compare(left, right);
    }

    @Override
    public long ordinalCount() {
        return sorted ? terms.size() : -1;
    }
}
