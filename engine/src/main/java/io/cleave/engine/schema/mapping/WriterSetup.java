package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.format.CleaveCodec;
import io.cleave.engine.schema.format.FieldFormats;
import java.util.function.Supplier;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.DelegatingAnalyzerWrapper;

/** What a Lucene writer needs of a mapping that may change under it. */
public final class WriterSetup {
    private WriterSetup() {}

    public static Analyzer analyzer(Supplier<Mapping> current) {
        return new DelegatingAnalyzerWrapper(Analyzer.PER_FIELD_REUSE_STRATEGY) {
            @Override
            protected Analyzer getWrappedAnalyzer(String name) {
                TermField field = current.get().termField(name);
                return field == null ? Analysis.KEYWORD : field.indexAnalyzer();
            }

            @Override
            public int getPositionIncrementGap(String name) {
                TermField field = current.get().termField(name);
                return field == null ? 0 : field.positionGap();
            }

            @Override
            public int getOffsetGap(String name) {
                return 1;
            }
        };
    }

    public static CleaveCodec codec(Supplier<Mapping> current) {
        return new CleaveCodec(name -> {
            MappedField field = current.get().field(name);
            return field == null ? FieldFormats.DEFAULT : field.formats();
        });
    }
}
