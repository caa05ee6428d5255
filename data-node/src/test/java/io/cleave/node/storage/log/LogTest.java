package io.cleave.node.storage.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.node.cluster.files.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

class LogTest {
    private Path folder;

    @BeforeTry
    void createFolder() throws IOException {
        folder = Files.createTempDirectory("log");
    }

    @AfterTry
    void deleteFolder() throws IOException {
        IOUtils.rm(folder);
    }

    @Property(tries = 60, seed = "1")
    void holdsWhatAListWouldThroughTruncationsDiscardsAndRestarts(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<LogEntry> model = new ArrayList<>();
        long epoch = 1;
        long discarded = 0;
        Log log = Log.create(folder, 0, 0);
        for (int step = 0; step < 40; step++) {
            switch (random.nextInt(10)) {
                case 0 -> {
                    long position = random.nextLong(discarded, model.size() + 1);
                    log.truncateAfter(position);
                    model.subList((int) position, model.size()).clear();
                    epoch++;
                }
                case 1 -> {
                    discarded = random.nextLong(discarded, model.size() + 1);
                    log.discardThrough(discarded);
                }
                case 2 -> {
                    log.close();
                    log = Log.open(folder);
                }
                case 3 -> log.sync(log.last());
                default -> {
                    BytesRef body = body(random, 300);
                    model.add(new LogEntry(log.append(epoch, body), epoch, body));
                }
            }
            assertThat(log.last()).isEqualTo(model.size());
            assertThat(readAfter(log, discarded, random.nextInt(1000)))
                    .isEqualTo(model.subList((int) discarded, model.size()));
            for (long position = discarded + 1; position <= model.size(); position++) {
                assertThat(log.shape().epochAt(position))
                        .isEqualTo(model.get((int) position - 1).epoch());
            }
        }
        log.close();
    }

    @Property(tries = 100, seed = "2")
    void aPowerCutCostsOnlyEntriesThatWereNotSynced(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<LogEntry> written = new ArrayList<>();
        int synced = random.nextInt(5);
        int syncedBytes;
        try (Log log = Log.create(folder, 0, 0)) {
            append(log, synced, random, written);
            log.sync(synced);
            syncedBytes = (int) Files.size(newestFile());
            append(log, 1 + random.nextInt(5), random, written);
        }
        // A disk may keep any of the unsynced bytes, later ones without earlier ones too.
        byte[] bytes = Files.readAllBytes(newestFile());
        int holeStart = random.nextInt(syncedBytes, bytes.length);
        Arrays.fill(bytes, holeStart, random.nextInt(holeStart, bytes.length), (byte) 0);
        Files.write(newestFile(), Arrays.copyOf(bytes, random.nextInt(holeStart, bytes.length + 1)));

        try (Log log = Log.open(folder)) {
            assertThat(log.last()).isGreaterThanOrEqualTo(synced);
            written.subList((int) log.last(), written.size()).clear();
            append(log, 1, random, written);
        }
        try (Log log = Log.open(folder)) {
            assertThat(readAfter(log, 0, 1 << 20)).isEqualTo(written);
        }
    }

    @Property(tries = 100, seed = "3")
    void damageToSyncedEntriesIsCorruptionAndNotATornTail(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        int syncedBytes;
        try (Log log = Log.create(folder, 0, 0)) {
            append(log, 3, random, new ArrayList<>());
            log.sync(3);
            syncedBytes = (int) Files.size(newestFile());
            append(log, 1, random, new ArrayList<>());
        }
        byte[] bytes = Files.readAllBytes(newestFile());
        bytes[random.nextInt(syncedBytes)] ^= (byte) (1 << random.nextInt(8));
        Files.write(newestFile(), bytes);

        assertThatThrownBy(() -> Log.open(folder)).isInstanceOf(CorruptIndexException.class);
    }

    @Property(tries = 1, seed = "4")
    void rollsOverLargeEntriesAndFreesTheirDisk(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] large = new byte[5 << 19];
        random.nextBytes(large);
        try (Log log = Log.create(folder, 0, 0)) {
            for (int count = 0; count < 5; count++) {
                log.sync(log.append(1, new BytesRef(large)));
            }
        }
        assertThat(DurableFiles.list(folder)).hasSize(2);
        try (Log log = Log.open(folder)) {
            assertThat(readAfter(log, 0, 1))
                    .hasSize(5)
                    .allMatch(entry -> entry.body().equals(new BytesRef(large)));
            log.discardThrough(5);
            assertThat(DurableFiles.list(folder)).containsExactly(newestFile());
            assertThat(Files.size(newestFile())).isLessThan(100);
        }
    }

    @Property(tries = 500, seed = "5")
    void twoLogsAgreeUpToWhereTheyForked(@ForAll long seed) {
        Random random = new Random(seed);
        LogShape common = grow(LogShape.empty(0, 0), 0, random);
        LogShape ours = grow(common, 100, random);
        LogShape theirs = grow(common, 200, random);
        long ourBase = random.nextLong(ours.last() + 1);
        long theirBase = random.nextLong(theirs.last() + 1);

        var agreed = ours.after(ourBase).agreementWith(theirs.after(theirBase));

        if (Math.max(ourBase, theirBase) <= common.last()) {
            assertThat(agreed).hasValue(common.last());
        } else {
            assertThat(agreed).isEmpty();
        }
    }

    private static LogShape grow(LogShape shape, long firstEpoch, Random random) {
        long epoch = firstEpoch;
        for (int count = random.nextInt(8); count > 0; count--) {
            epoch += random.nextInt(2);
            shape = shape.plus(epoch);
        }
        return shape;
    }

    private static void append(Log log, int count, Random random, List<LogEntry> written) throws IOException {
        for (int i = 0; i < count; i++) {
            BytesRef body = body(random, 100);
            written.add(new LogEntry(log.append(1, body), 1, body));
        }
    }

    private static BytesRef body(Random random, int maxLength) {
        byte[] bytes = new byte[random.nextInt(maxLength) + 3];
        random.nextBytes(bytes);
        return new BytesRef(bytes, 2, bytes.length - 3);
    }

    private static List<LogEntry> readAfter(Log log, long after, int maxBytes) throws IOException {
        List<LogEntry> entries = new ArrayList<>();
        while (after + entries.size() < log.last()) {
            entries.addAll(log.read(after + entries.size(), log.last(), maxBytes));
        }
        return entries;
    }

    private Path newestFile() throws IOException {
        return DurableFiles.list(folder).getLast();
    }
}
