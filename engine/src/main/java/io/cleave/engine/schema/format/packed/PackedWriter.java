package io.cleave.engine.schema.format.packed;

import java.io.IOException;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.codecs.DocValuesConsumer;
import org.apache.lucene.codecs.DocValuesProducer;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.IOUtils;

/** Writes the columns of one segment in {@link PackedNumbersFormat}. */
final class PackedWriter extends DocValuesConsumer {
    private final DocValuesConsumer others;
    private final int documents;
    private final IndexOutput data;
    private final IndexOutput columns;

    PackedWriter(SegmentWriteState state, DocValuesConsumer others) throws IOException {
        this.others = others;
        documents = state.segmentInfo.maxDoc();
        IndexOutput first = null;
        IndexOutput second = null;
        try {
            data = first = create(state, PackedNumbersFormat.DATA);
            columns = second = create(state, PackedNumbersFormat.COLUMNS);
            writeHeader(data, state);
            writeHeader(columns, state);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(others, first, second);
            throw failure;
        }
    }

    private static IndexOutput create(SegmentWriteState state, String extension) throws IOException {
        return state.directory.createOutput(
                IndexFileNames.segmentFileName(state.segmentInfo.name, state.segmentSuffix, extension), state.context);
    }

    private static void writeHeader(IndexOutput file, SegmentWriteState state) throws IOException {
        CodecUtil.writeIndexHeader(
                file,
                PackedNumbersFormat.NAME,
                PackedNumbersFormat.VERSION,
                state.segmentInfo.getId(),
                state.segmentSuffix);
    }

    @Override
    public void addNumericField(FieldInfo field, DocValuesProducer values) throws IOException {
        if (!pack(field, () -> DocValues.singleton(values.getNumeric(field)))) {
            others.addNumericField(field, values);
        }
    }

    @Override
    public void addSortedNumericField(FieldInfo field, DocValuesProducer values) throws IOException {
        if (!pack(field, () -> values.getSortedNumeric(field))) {
            others.addSortedNumericField(field, values);
        }
    }

    /** Returns false, and writes nothing, unless each document has one number. */
    private boolean pack(FieldInfo field, IOSupplier<SortedNumericDocValues> column) throws IOException {
        SortedNumericDocValues values = column.get();
        for (int doc = 0; doc < documents; doc++) {
            if (values.nextDoc() != doc || values.docValueCount() != 1) {
                return false;
            }
        }
        values = column.get();
        ColumnIndex.Builder index = new ColumnIndex.Builder(documents);
        NumberBlock block = new NumberBlock();
        long[] numbers = new long[NumberBlock.SIZE];
        for (int left = documents; left > 0; left -= NumberBlock.SIZE) {
            int count = Math.min(left, NumberBlock.SIZE);
            for (int i = 0; i < count; i++) {
                var _ = values.nextDoc();
                numbers[i] = values.nextValue();
            }
            index.add(data.getFilePointer(), numbers, count);
            block.write(numbers, count, data);
        }
        columns.writeInt(field.number);
        columns.writeLong(data.getFilePointer());
        index.write(data);
        return true;
    }

    @Override
    public void addBinaryField(FieldInfo field, DocValuesProducer values) throws IOException {
        others.addBinaryField(field, values);
    }

    @Override
    public void addSortedField(FieldInfo field, DocValuesProducer values) throws IOException {
        others.addSortedField(field, values);
    }

    @Override
    public void addSortedSetField(FieldInfo field, DocValuesProducer values) throws IOException {
        others.addSortedSetField(field, values);
    }

    @Override
    public void close() throws IOException {
        try (others;
                data;
                columns) {
            columns.writeInt(PackedNumbersFormat.NO_MORE_COLUMNS);
            CodecUtil.writeFooter(columns);
            CodecUtil.writeFooter(data);
        }
    }
}
