package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.BucketTable;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.apache.lucene.index.LeafReaderContext;

/** The lengths of some terms, and the entropy of their characters. */
public final class StringStats implements Aggregation {
    private static final int BYTES_PER_CHARACTER = 64;

    private final Values values;
    private final boolean showsDistribution;

    public StringStats(Spec spec) {
        values = Values.parse(spec, "string");
        showsDistribution = spec.options().flag("show_distribution", false);
        if (values.format().kind() != ValueFormat.Kind.BYTES) {
            throw spec.options().refusal("needs a keyword field");
        }
    }

    @Override
    public String typeName() {
        return "string_stats";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Series series = values.open(scope);
        BucketTable table = new BucketTable(scope.searchMemory());
        Rows rows = scope.newRows();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                return table.counting(series.open(leaf), rows, _ -> {});
            }

            @Override
            public void write(int parent, WireWriter out) throws IOException {
                State state = new State();
                for (int bucket : table.within(parent)) {
                    String text =
                            values.format().show(series.key(table.key(bucket))).toString();
                    long count = table.count(bucket);
                    state.lengths.combine(
                            new LongSummaryStatistics(count, text.length(), text.length(), count * text.length()));
                    text.chars().forEach(letter -> state.count(letter, count));
                }
                state.write(out);
            }
        };
    }

    @Override
    public Result newResult() {
        return new State();
    }

    private final class State implements Figured {
        private final LongSummaryStatistics lengths = new LongSummaryStatistics();
        private final Map<Integer, Long> letters = new TreeMap<>();

        void count(int letter, long count) {
            MemoryAccount.current().charge(letters.containsKey(letter) ? 0 : BYTES_PER_CHARACTER);
            letters.merge(letter, count, Long::sum);
        }

        @Override
        public void merge(WireReader in) {
            lengths.combine(
                    new LongSummaryStatistics(in.readNumber(), in.readNumber(), in.readNumber(), in.readNumber()));
            for (int left = in.readIntNumber(); left > 0; left--) {
                count(in.readIntNumber(), in.readNumber());
            }
        }

        @Override
        public void write(WireWriter out) {
            out.writeNumber(lengths.getCount())
                    .writeNumber(lengths.getMin())
                    .writeNumber(lengths.getMax())
                    .writeNumber(lengths.getSum())
                    .writeNumber(letters.size());
            letters.forEach((letter, count) -> out.writeNumber(letter).writeNumber(count));
        }

        @Override
        public Figures figures() {
            Map<String, Double> shares = new LinkedHashMap<>();
            letters.entrySet().stream()
                    .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                    .forEach(entry -> shares.put(
                            Character.toString(entry.getKey()), (double) entry.getValue() / lengths.getSum()));
            boolean empty = lengths.getCount() == 0;
            Figures figures = Figures.of(
                    ValueFormat.DECIMAL,
                    "count",
                    lengths.getCount(),
                    "min_length",
                    empty ? (Object) Double.NaN : (Object) lengths.getMin(),
                    "max_length",
                    empty ? (Object) Double.NaN : (Object) lengths.getMax(),
                    "avg_length",
                    empty ? Double.NaN : lengths.getAverage(),
                    "entropy",
                    shares.values().stream()
                            .mapToDouble(share -> -share * Math.log(share) / Math.log(2))
                            .sum());
            if (showsDistribution) {
                figures.values().put("distribution", shares);
            }
            return figures;
        }
    }
}
