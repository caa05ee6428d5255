package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.ScanQuery;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.JsonPaths;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * The values of a runtime field, which a script works out for one document at a time.
 *
 * @param script null to read the source under the field's name
 * @param part the name under which the script of a composite field emits this one's values
 */
public record RuntimeValues(
        String name,
        Mapping mapping,
        ValueFormat format,
        @Nullable Script script,
        @Nullable String part,
        boolean ignoresFailure) {
    /** Reads one segment. It gives a document's keys, in ascending order. */
    public IntFunction<List<Object>> open(LeafReader segment) {
        RuntimeScript execution = new RuntimeScript(script == null ? RuntimeScript.NOTHING : script, mapping, part);
        return doc -> {
            execution.moveTo(segment, doc);
            List<Object> keys = new ArrayList<>(1);
            if (script == null) {
                JsonPaths.valuesAt(execution.source(), name).stream()
                        .flatMap(value -> value instanceof List<?> list ? list.stream() : Stream.of(value))
                        .filter(value -> value != null && !(value instanceof Map || value instanceof List))
                        .forEach(value -> addIfWellFormed(value, keys));
            } else {
                addEmitted(execution, keys);
            }
            keys.sort(RuntimeValues::compare);
            return keys;
        };
    }

    private void addEmitted(RuntimeScript execution, List<Object> keys) {
        try {
            DocumentScript.nested(execution::emitted).forEach(value -> keys.add(execution.keyOf(value, format)));
        } catch (CleaveException failure) {
            if (!ignoresFailure || failure.code() != ErrorCode.SCRIPT) {
                throw failure;
            }
            keys.clear();
        }
    }

    private void addIfWellFormed(Object value, List<Object> keys) {
        try {
            keys.add(format.parse(value));
        } catch (CleaveException _) {
            // Nothing has checked the source against this field, so a value of another type counts as missing.
        }
    }

    private static int compare(Object left, Object right) {
        return switch (left) {
            case BytesRef term -> term.compareTo((BytesRef) right);
            case Long whole -> whole.compareTo((Long) right);
            default -> Double.compare((Double) left, (Double) right);
        };
    }

    /** Matches the documents that have such a key. */
    Query any(Predicate<Object> wanted) {
        return ScanQuery.scripted(name, segment -> {
            IntFunction<List<Object>> keys = open(segment);
            return doc -> keys.apply(doc).stream().anyMatch(wanted);
        });
    }

    /** The segment as one in which the field has numbers. */
    LeafReader numbersIn(LeafReader segment) {
        return ComputedValues.numbers(segment, () -> new Column(open(segment), segment.maxDoc()));
    }

    private final class Column extends SortedNumericDocValues {
        private final IntFunction<List<Object>> documents;
        private final int maxDoc;
        private List<Object> keys = List.of();
        private int next;
        private int doc = -1;

        Column(IntFunction<List<Object>> documents, int maxDoc) {
            this.documents = documents;
            this.maxDoc = maxDoc;
        }

        @Override
        public boolean advanceExact(int target) {
            keys = target == doc ? keys : documents.apply(target);
            doc = target;
            next = 0;
            return !keys.isEmpty();
        }

        @Override
        public int advance(int target) {
            for (int candidate = target; candidate < maxDoc; candidate++) {
                if (advanceExact(candidate)) {
                    return candidate;
                }
            }
            doc = NO_MORE_DOCS;
            return doc;
        }

        @Override
        public int nextDoc() {
            return advance(doc + 1);
        }

        @Override
        public int docID() {
            return doc;
        }

        @Override
        public long nextValue() {
            return format.encode(keys.get(next++));
        }

        @Override
        public int docValueCount() {
            return keys.size();
        }

        @Override
        public long cost() {
            return maxDoc;
        }
    }
}
