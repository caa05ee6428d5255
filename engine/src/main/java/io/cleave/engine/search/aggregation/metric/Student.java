package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.PerBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/** {@code t_test}: how likely the means of two sets of numbers are to lie as far apart as they do by chance. */
public final class Student implements Aggregation {
    private record Side(Values values, @Nullable Object filter) {
        static Side parse(Spec spec, String key) {
            Options options = Options.of(key, spec.options().required(key));
            Side side = new Side(
                    Values.parse(spec.part(spec.type(), options), "double").numeric(spec), options.take("filter"));
            options.done();
            return side;
        }
    }

    private final List<Side> sides;
    private final boolean equalVariances;
    private final int tails;

    private Student(Spec spec, boolean equalVariances, int tails) {
        sides = List.of(Side.parse(spec, "a"), Side.parse(spec, "b"));
        this.equalVariances = equalVariances;
        this.tails = tails;
    }

    public static Aggregation of(Spec spec) {
        String type = spec.options().oneOf("type", "heteroscedastic", "homoscedastic", "paired");
        int tails = spec.options().integer("tails", 2, 1, 2);
        return type.equals("paired") ? new Paired(spec, tails) : new Student(spec, type.equals("homoscedastic"), tails);
    }

    private static Figures chance(double squaredStatistic, double freedom, int tails) {
        return Figures.of(
                ValueFormat.DECIMAL,
                "value",
                RegularizedBeta.value(freedom / (freedom + squaredStatistic), freedom / 2, 0.5) * tails / 2);
    }

    /** Its sums are the count of the differences, their sum, and that of their squares. */
    private static final class Paired extends Correlated {
        private final int tails;

        Paired(Spec spec, int tails) {
            super(spec);
            this.tails = tails;
            addInput(spec, spec.options().object("a"));
            addInput(spec, spec.options().object("b"));
        }

        @Override
        int width() {
            return 3;
        }

        @Override
        void add(DoubleSummaryStatistics[] document, double[] sums) {
            if (document[0].getCount() > 1 || document[1].getCount() > 1) {
                throw Options.illegal("a paired [t_test] needs fields with one value in each document");
            }
            double difference = document[0].getSum() - document[1].getSum();
            sums[0]++;
            sums[1] += difference;
            sums[2] += difference * difference;
        }

        @Override
        Figures figures(double[] sums) {
            double variance = Math.max(0, sums[2] - sums[1] * sums[1] / sums[0]) / (sums[0] - 1);
            return chance(sums[1] * sums[1] / sums[0] / variance, sums[0] - 1, tails);
        }
    }

    @Override
    public String typeName() {
        return "t_test";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        List<Series> series = new ArrayList<>();
        List<Searcher.Prepared> filters = new ArrayList<>();
        for (Side side : sides) {
            series.add(side.values.open(scope));
            filters.add(scope.searcher()
                    .prepare(
                            side.filter == null
                                    ? MatchAllDocsQuery.INSTANCE
                                    : scope.context().buildWithin(scope.level(), side.filter),
                            ScoreMode.COMPLETE_NO_SCORES));
        }
        PerBucket<Both> states = new PerBucket<>(scope, 384, Both::new);
        Rows read = scope.newRows();
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) throws IOException {
                List<Column.Cursor> cursors =
                        List.of(series.getFirst().open(leaf), series.getLast().open(leaf));
                List<Bits> wanted = List.of(
                        filters.getFirst().matches(leaf), filters.getLast().matches(leaf));
                return rows -> {
                    for (int side = 0; side < sides.size(); side++) {
                        cursors.get(side).read(rows, read);
                        for (int row = 0; row < read.size; row++) {
                            if (wanted.get(side).get(read.docs[row])) {
                                states.get(read.buckets[row])
                                        .moments
                                        .get(side)
                                        .add(sides.get(side).values.format().toDouble(read.values[row]));
                            }
                        }
                    }
                };
            }

            @Override
            public void write(int bucket, WireWriter out) {
                states.getOrEmpty(bucket).write(out);
            }
        };
    }

    @Override
    public Result newResult() {
        return new Both();
    }

    private final class Both implements Figured {
        private final List<Moments> moments = List.of(new Moments(), new Moments());

        @Override
        public void merge(WireReader in) {
            moments.forEach(each -> each.merge(in));
        }

        @Override
        public void write(WireWriter out) {
            moments.forEach(each -> each.write(out));
        }

        @Override
        public Figures figures() {
            Moments first = moments.getFirst();
            Moments second = moments.getLast();
            double firstCount = (double) first.plain().getCount();
            double secondCount = (double) second.plain().getCount();
            double squaredDistance = Math.pow(first.mean() - second.mean(), 2);
            if (equalVariances) {
                double freedom = firstCount + secondCount - 2;
                double pooled =
                        ((firstCount - 1) * first.variance(1) + (secondCount - 1) * second.variance(1)) / freedom;
                return chance(squaredDistance / (pooled / firstCount + pooled / secondCount), freedom, tails);
            }
            double firstError = first.variance(1) / firstCount;
            double secondError = second.variance(1) / secondCount;
            return chance(
                    squaredDistance / (firstError + secondError),
                    Math.pow(firstError + secondError, 2)
                            / (firstError * firstError / (firstCount - 1)
                                    + secondError * secondError / (secondCount - 1)),
                    tails);
        }
    }
}
