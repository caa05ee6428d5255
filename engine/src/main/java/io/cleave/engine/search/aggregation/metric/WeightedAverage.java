package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import java.util.DoubleSummaryStatistics;

/** The mean of a value, with each document's weight. */
public final class WeightedAverage extends Correlated {
    private final ValueFormat format;

    public WeightedAverage(Spec spec) {
        super(spec);
        addInput(spec, spec.options().object("value"));
        addInput(spec, spec.options().object("weight"));
        format = ValueFormat.DECIMAL.withPattern(spec.options().string("format"));
    }

    @Override
    int width() {
        return 2;
    }

    @Override
    void add(DoubleSummaryStatistics[] document, double[] sums) {
        if (document[1].getCount() > 1) {
            throw Options.illegal(
                    "Encountered more than one weight for a single document. Use a script to combine multiple weights-per-doc into a single value.");
        }
        sums[0] += document[0].getSum() * document[1].getSum();
        sums[1] += document[0].getCount() * document[1].getSum();
    }

    @Override
    Figures figures(double[] sums) {
        return Figures.of(format, "value", sums[0] / sums[1]);
    }
}
