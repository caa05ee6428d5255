package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.format.CleaveCodec;
import io.cleave.engine.schema.format.FieldFormats;
import io.cleave.engine.schema.format.LogsCodec;
import io.cleave.engine.schema.format.MetaFields;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.DelegatingAnalyzerWrapper;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.Sort;
import org.jspecify.annotations.Nullable;

/** What a Lucene writer needs of a mapping that may change under it. */
public final class WriterSetup {
    private WriterSetup() {}

    /**
     * Settings for one writer.
     *
     * @param parsing knows the fields of each document that has been parsed, and is asked for each of them
     * @param current knows those of any segment
     */
    public static IndexWriterConfig config(Supplier<Mapping> parsing, Supplier<Mapping> current) {
        IndexWriterConfig config = new IndexWriterConfig(analyzer(parsing))
                .setCodec(codec(current))
                .setCommitOnClose(false);
        Sort sort = current.get().sort();
        return sort == null ? config : config.setIndexSort(sort).setParentField(MetaFields.ROOT);
    }

    public static Analyzer analyzer(Supplier<Mapping> current) {
        return new DelegatingAnalyzerWrapper(Analyzer.PER_FIELD_REUSE_STRATEGY) {
            @Override
            protected Analyzer getWrappedAnalyzer(String name) {
                TermField field = indexed(current.get(), name);
                return field == null ? Analysis.KEYWORD : field.indexAnalyzer();
            }

            @Override
            public int getPositionIncrementGap(String name) {
                TermField field = indexed(current.get(), name);
                return field == null ? 0 : field.positionGap();
            }

            @Override
            public int getOffsetGap(String name) {
                return 1;
            }
        };
    }

    public static CleaveCodec codec(Supplier<Mapping> current) {
        Function<String, FieldFormats> formats = name -> {
            MappedField field = current.get().indexedField(name);
            return field == null ? FieldFormats.DEFAULT : field.formats();
        };
        return current.get().mode() == IndexMode.LOGSDB ? new LogsCodec(formats) : new CleaveCodec(formats);
    }

    /** See {@link Indexing#mostMerged}. The fields' graphs are built one after another. */
    public static long mostMerged(Mapping mapping) {
        long most = Long.MAX_VALUE;
        for (Property property : mapping.properties()) {
            if (property instanceof MappedField field) {
                most = Math.min(most, field.mostMerged());
            }
        }
        return most;
    }

    private static @Nullable TermField indexed(Mapping mapping, String name) {
        return mapping.indexedField(name) instanceof TermField terms ? terms : null;
    }
}
