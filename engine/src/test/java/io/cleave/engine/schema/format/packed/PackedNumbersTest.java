package io.cleave.engine.schema.format.packed;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.format.FieldFormats;
import io.cleave.engine.schema.format.LogsCodec;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.lucene.document.SortedNumericDocValuesField;
import org.apache.lucene.index.CheckIndex;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.ByteBuffersDataInput;
import org.apache.lucene.store.ByteBuffersDataOutput;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;

class PackedNumbersTest {
    private static long[] column(Random random, int length) {
        long unit = random.nextBoolean() ? 1 : 1000;
        List<LongUnaryOperator> kinds = List.of(
                last -> last,
                last -> last + 1,
                last -> last + unit * random.nextInt(-20, 700),
                _ -> random.nextInt(10) > 0 ? 200 : 404,
                _ -> unit * (random.nextLong() >> random.nextInt(Long.SIZE)),
                _ -> random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE);
        LongUnaryOperator usual = kinds.get(random.nextInt(kinds.size()));
        LongUnaryOperator rare = kinds.get(random.nextInt(kinds.size()));
        return LongStream.iterate(
                        random.nextLong() >> random.nextInt(Long.SIZE),
                        last -> (random.nextInt(100) > 0 ? usual : rare).applyAsLong(last))
                .limit(length)
                .toArray();
    }

    @Property(tries = 2000, seed = "1")
    void aBlockComesBack(@ForAll long seed, @ForAll @IntRange(min = 1, max = NumberBlock.SIZE) int length)
            throws IOException {
        long[] numbers = column(new Random(seed), length);
        ByteBuffersDataOutput out = new ByteBuffersDataOutput();
        NumberBlock block = new NumberBlock();
        block.write(numbers, length, out);

        ByteBuffersDataInput in = out.toDataInput();
        long[] read = new long[length];
        block.read(in, read, length);
        assertThat(read).isEqualTo(numbers);
        assertThat(in.position()).isEqualTo(out.size());
    }

    @Property(tries = 12, seed = "2")
    void rangesFindTheirDocumentsWhetherEachHasOneNumberOrNot(@ForAll long seed, @ForAll boolean regular)
            throws IOException {
        Random random = new Random(seed);
        long[] numbers = column(random, random.nextInt(1, 40_000));
        Directory directory = new ByteBuffersDirectory();
        IndexWriterConfig config = new IndexWriterConfig()
                .setCodec(new LogsCodec(_ -> FieldFormats.PACKED))
                .setMaxBufferedDocs(15_000);
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            for (long number : numbers) {
                var field = SortedNumericDocValuesField.indexedField("n", number);
                writer.addDocument(regular || random.nextInt(20_000) > 0 ? List.of(field) : List.of(field, field));
                if (!regular && random.nextInt(20_000) == 0) {
                    writer.addDocument(List.of());
                }
            }
            writer.forceMerge(random.nextInt(1, 3));
        }
        try (CheckIndex check = new CheckIndex(directory)) {
            check.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_SLOW_CHECKS);
            check.setFailFast(true);
            check.setThreadCount(1);
            assertThat(check.checkIndex().clean).isTrue();
        }
        try (DirectoryReader reader = DirectoryReader.open(directory)) {
            for (int tries = 0; tries < 10; tries++) {
                long least = numbers[random.nextInt(numbers.length)];
                long greatest = Math.max(least, numbers[random.nextInt(numbers.length)]);
                assertThat(new IndexSearcher(reader)
                                .count(SortedNumericDocValuesField.newSlowRangeQuery("n", least, greatest)))
                        .isEqualTo(LongStream.of(numbers)
                                .filter(number -> number >= least && number <= greatest)
                                .count());
            }
        }
    }
}
