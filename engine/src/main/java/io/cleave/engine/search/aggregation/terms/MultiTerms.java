package io.cleave.engine.search.aggregation.terms;

import com.google.common.primitives.Longs;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/**
 * Each combination of the values of several fields. Its key is its parts in bytes that sort as they do: a number as its
 * kind and eight bytes, and a term with its zeros escaped and two more at its end.
 */
public final class MultiTerms implements TermKeys {
    private static final int MAX_PARTS = 64;

    private final List<Values> parts = new ArrayList<>();

    public MultiTerms(Spec spec) {
        for (Object json : spec.options().list("terms")) {
            Options options = Options.of("terms", json);
            parts.add(Values.parse(spec.part("terms", options), "string"));
            options.done();
        }
        if (parts.size() < 2 || parts.size() > MAX_PARTS) {
            throw spec.options().refusal("needs from 2 to %d [terms]".formatted(MAX_PARTS));
        }
    }

    @Override
    public String typeName() {
        return "multi_terms";
    }

    private static BytesRef encode(List<Object> keys) {
        BytesRefBuilder out = new BytesRefBuilder();
        for (Object key : keys) {
            out.append((byte) (key instanceof Long ? 0 : key instanceof Double ? 1 : 2));
            if (key instanceof BytesRef term) {
                for (int i = term.offset; i < term.offset + term.length; i++) {
                    out.append(term.bytes[i]);
                    if (term.bytes[i] == 0) {
                        out.append((byte) 1);
                    }
                }
                out.append(new byte[2], 0, 2);
            } else {
                out.append(
                        Longs.toByteArray(
                                (key instanceof Long whole ? whole : ValueFormat.DECIMAL.encode(key)) ^ Long.MIN_VALUE),
                        0,
                        Long.BYTES);
            }
        }
        return out.toBytesRef();
    }

    private List<Object> decode(Object key) {
        BytesRef bytes = (BytesRef) key;
        ByteBuffer in = ByteBuffer.wrap(bytes.bytes, bytes.offset, bytes.length);
        List<Object> keys = new ArrayList<>();
        for (Values part : parts) {
            byte kind = in.get();
            BytesRefBuilder term = new BytesRefBuilder();
            for (byte next; kind == 2 && ((next = in.get()) != 0 || in.get() != 0); ) {
                term.append(next);
            }
            keys.add(
                    kind == 2
                            ? term.get()
                            : part.widen((kind == 0 ? ValueFormat.WHOLE : ValueFormat.DECIMAL)
                                    .decode(in.getLong() ^ Long.MIN_VALUE)));
        }
        return keys;
    }

    @Override
    public Object widen(Object key) {
        return encode(decode(key));
    }

    @Override
    public ReducedBucket.Label label(Object key) {
        return ReducedBucket.Label.namedOnDemand(() -> joined(shown(key)), out -> {
            List<Object> shown = shown(key);
            out.json.writePOJOProperty("key", shown).writeStringProperty("key_as_string", joined(shown));
        });
    }

    private List<Object> shown(Object key) {
        List<Object> keys = decode(key);
        return IntStream.range(0, keys.size())
                .mapToObj(i -> parts.get(i).format().equals(ValueFormat.BOOLEAN)
                        ? (Object) !keys.get(i).equals(0L)
                        : parts.get(i).format().show(keys.get(i)))
                .toList();
    }

    private static String joined(List<Object> shown) {
        return shown.stream().map(Object::toString).collect(Collectors.joining("|"));
    }

    @Override
    public Series open(Scope scope) throws IOException {
        return new Combinations(scope);
    }

    /** Each part has a table, which numbers the pairs of what came before it and its own value. First comes the parent bucket. */
    private final class Combinations implements Series {
        private final List<Series> series = new ArrayList<>();
        private final BucketTable[] tables;
        private final Rows[] steps;

        Combinations(Scope scope) throws IOException {
            for (Values part : parts) {
                series.add(part.open(scope));
            }
            tables = Stream.generate(() -> new BucketTable(scope.searchMemory()))
                    .limit(parts.size())
                    .toArray(BucketTable[]::new);
            steps = Stream.generate(scope::newRows).limit(parts.size()).toArray(Rows[]::new);
        }

        @Override
        public Column.Cursor open(LeafReaderContext leaf) throws IOException {
            List<Aggregation.Sink> sinks = new ArrayList<>();
            for (int part = 0; part < tables.length; part++) {
                sinks.add(tables[part].counting(series.get(part).open(leaf), steps[part], _ -> {}));
            }
            return (rows, into) -> {
                for (int part = 0; part < tables.length; part++) {
                    sinks.get(part).accept(part == 0 ? rows : steps[part - 1]);
                }
                Rows last = steps[steps.length - 1];
                into.clear();
                for (int row = 0; row < last.size; row++) {
                    into.add(last.docs[row], numberAt(-1, last.buckets[row]), last.buckets[row]);
                }
            };
        }

        private int numberAt(int part, long combination) {
            int number = (int) combination;
            for (int later = tables.length - 1; later > part; later--) {
                number = tables[later].parent(number);
            }
            return number;
        }

        private long valueAt(int part, long combination) {
            return tables[part].key(numberAt(part, combination));
        }

        @Override
        public Object key(long combination) throws IOException {
            List<Object> keys = new ArrayList<>();
            for (int part = 0; part < tables.length; part++) {
                keys.add(series.get(part).key(valueAt(part, combination)));
            }
            return encode(keys);
        }

        @Override
        public int compare(long left, long right) {
            int order = 0;
            for (int part = 0; part < tables.length && order == 0; part++) {
                order = series.get(part).compare(valueAt(part, left), valueAt(part, right));
            }
            return order;
        }
    }
}
