package io.cleave.engine.schema.format.packed;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.codecs.DocValuesProducer;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.DocValuesSkipper;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.store.ChecksumIndexInput;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.IOUtils;

/** Reads the columns of one segment in {@link PackedNumbersFormat}. */
final class PackedReader extends DocValuesProducer {
    private final DocValuesProducer others;
    private final int documents;
    private final IndexInput data;

    /** Where each column has its index, by the field's number. */
    private final Map<Integer, Long> indexStarts = new HashMap<>();

    PackedReader(SegmentReadState state, DocValuesProducer others) throws IOException {
        this.others = others;
        documents = state.segmentInfo.maxDoc();
        IndexInput opened = null;
        try (ChecksumIndexInput columns = state.directory.openChecksumInput(name(state, PackedNumbersFormat.COLUMNS))) {
            checkHeader(columns, state);
            for (int field; (field = columns.readInt()) != PackedNumbersFormat.NO_MORE_COLUMNS; ) {
                indexStarts.put(field, columns.readLong());
            }
            CodecUtil.checkFooter(columns);
            data = opened = state.directory.openInput(name(state, PackedNumbersFormat.DATA), state.context);
            checkHeader(data, state);
            CodecUtil.retrieveChecksum(data);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(others, opened);
            throw failure;
        }
    }

    private static String name(SegmentReadState state, String extension) {
        return IndexFileNames.segmentFileName(state.segmentInfo.name, state.segmentSuffix, extension);
    }

    private static void checkHeader(IndexInput file, SegmentReadState state) throws IOException {
        CodecUtil.checkIndexHeader(
                file,
                PackedNumbersFormat.NAME,
                PackedNumbersFormat.VERSION,
                PackedNumbersFormat.VERSION,
                state.segmentInfo.getId(),
                state.segmentSuffix);
    }

    private RandomAccessInput indexAt(long start) throws IOException {
        return data.randomAccessSlice(start, data.length() - start);
    }

    @Override
    public NumericDocValues getNumeric(FieldInfo field) throws IOException {
        Long start = indexStarts.get(field.number);
        return start == null ? others.getNumeric(field) : new PackedColumn(data.clone(), indexAt(start), documents);
    }

    @Override
    public SortedNumericDocValues getSortedNumeric(FieldInfo field) throws IOException {
        return indexStarts.containsKey(field.number)
                ? DocValues.singleton(getNumeric(field))
                : others.getSortedNumeric(field);
    }

    @Override
    public DocValuesSkipper getSkipper(FieldInfo field) throws IOException {
        Long start = indexStarts.get(field.number);
        return start == null ? others.getSkipper(field) : new ColumnIndex(indexAt(start), documents);
    }

    @Override
    public BinaryDocValues getBinary(FieldInfo field) throws IOException {
        return others.getBinary(field);
    }

    @Override
    public SortedDocValues getSorted(FieldInfo field) throws IOException {
        return others.getSorted(field);
    }

    @Override
    public SortedSetDocValues getSortedSet(FieldInfo field) throws IOException {
        return others.getSortedSet(field);
    }

    @Override
    public void checkIntegrity() throws IOException {
        others.checkIntegrity();
        CodecUtil.checksumEntireFile(data);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(others, data);
    }
}
