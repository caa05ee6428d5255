package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import java.io.IOException;

/** What names the buckets of a {@link TermsAggregation}. */
interface TermKeys {
    String typeName();

    Series open(Scope scope) throws IOException;

    ReducedBucket.Label label(Object key);

    /** As {@link Values#widen}. */
    default Object widen(Object key) {
        return key;
    }

    /** The values of one field or script. */
    record Plain(Values values) implements TermKeys {
        @Override
        public String typeName() {
            return switch (values.format().kind()) {
                case WHOLE -> "lterms";
                case DECIMAL -> "dterms";
                case BYTES -> "sterms";
            };
        }

        @Override
        public Series open(Scope scope) throws IOException {
            return values.open(scope);
        }

        @Override
        public ReducedBucket.Label label(Object key) {
            return ReducedBucket.Label.of(key, values.format());
        }

        @Override
        public Object widen(Object key) {
            return values.widen(key);
        }
    }
}
