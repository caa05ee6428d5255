package io.cleave.engine.schema.format.packed;

import java.io.IOException;
import org.apache.lucene.codecs.DocValuesConsumer;
import org.apache.lucene.codecs.DocValuesFormat;
import org.apache.lucene.codecs.DocValuesProducer;
import org.apache.lucene.codecs.lucene90.Lucene90DocValuesFormat;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;

/**
 * Keeps a column in {@linkplain NumberBlock blocks} if each document of the segment has exactly one number in it. Lucene gives all the
 * numbers of a segment as many bits as the furthest two need, which doubles the size of times and counters. Any other column is left to Lucene.
 *
 * <p>The data file has, for each column, its blocks and then its {@link ColumnIndex}. The other file lists the columns.
 */
public final class PackedNumbersFormat extends DocValuesFormat {
    public static final DocValuesFormat INSTANCE = new PackedNumbersFormat();

    static final String NAME = "CleavePacked1";
    static final int VERSION = 1;
    static final String DATA = "pnd";
    static final String COLUMNS = "pnc";
    static final int NO_MORE_COLUMNS = -1;

    private final DocValuesFormat others = new Lucene90DocValuesFormat();

    public PackedNumbersFormat() {
        super(NAME);
    }

    @Override
    public DocValuesConsumer fieldsConsumer(SegmentWriteState state) throws IOException {
        return new PackedWriter(state, others.fieldsConsumer(state));
    }

    @Override
    public DocValuesProducer fieldsProducer(SegmentReadState state) throws IOException {
        return new PackedReader(state, others.fieldsProducer(state));
    }
}
