package io.cleave.engine.search.aggregation.bucket;

import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.util.IORunnable;

/** One bucket, of all the documents that the search may see, whatever its query. */
public final class Global extends FixedBuckets {
    public Global(Spec spec) {
        super(spec);
        if (spec.parentType() != null) {
            throw Options.illegal("the global aggregation [%s] can only be defined as a top level aggregation"
                    .formatted(spec.name()));
        }
    }

    @Override
    Splitter splitter(Scope scope) {
        return _ -> FixedBuckets::keepAll;
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        Scope all = scope.over(scope.context().confine(MatchAllDocsQuery.INSTANCE));
        Aggregator own = super.start(all);
        Batches.feed(all, all.query(), own::open, _ -> null);
        return new Aggregator() {
            @Override
            public Sink open(LeafReaderContext leaf) {
                return _ -> {};
            }

            @Override
            public IORunnable shortCut(LeafReaderContext leaf) {
                return () -> {};
            }

            @Override
            public void write(int bucket, WireWriter out) throws IOException {
                own.write(bucket, out);
            }
        };
    }
}
