package io.cleave.node.storage.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.hash.HashRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.lucene.util.BytesRef;

class LedgerTest {
    private static final long NOW = 1_800_000_000_000L;

    @Property(tries = 200, seed = "1")
    void entriesSurviveTheLog(@ForAll long seed) {
        assertThat(history(new Random(seed)))
                .allMatch(entry -> Entry.fromBytes(entry.toBytes()).equals(entry));
    }

    @Property(tries = 200, seed = "2")
    void aStoredLedgerThatReplaysFromAnEarlierPositionEndsUpTheSame(@ForAll long seed) {
        Random random = new Random(seed);
        List<Entry> history = history(random);
        int stored = random.nextInt(history.size() + 1);
        WireWriter out = new WireWriter();
        Ledger.CODEC.write(out, fold(history.subList(0, stored)));

        Ledger recovered = Ledger.CODEC.read(new WireReader(out.toBytes()));
        history.subList(random.nextInt(stored + 1), history.size()).forEach(recovered::apply);

        assertThat(facts(recovered)).isEqualTo(facts(fold(history)));
    }

    @Example
    void aMergedShardKnowsBothHalvesOfARequestAndNumbersAboveBothSources() {
        WriteId request = new WriteId(7, 3);
        Change low = change(new Key("low", -5), 0, 40, true);
        Change high = change(new Key("high", 5), 1, 90, true);
        Ledger merged = new Ledger();

        merged.inherit(fold(List.of(writes(request, NOW, low))), new Entry.Cursor(0, 11), HashRange.ALL);
        merged.inherit(fold(List.of(writes(request, NOW, high))), new Entry.Cursor(1, 22), HashRange.ofHashes(-10, 0));

        assertThat(merged.receipt(7).outcomes()).containsOnlyKeys(0, 1);
        assertThat(merged.highestSeqNo()).isEqualTo(90);
        assertThat(List.of(merged.cursor(0), merged.cursor(1))).containsExactly(11L, 22L);
        assertThat(merged.deletion(low.key(), NOW)).isEqualTo(low.stamp());
        assertThat(merged.deletion(high.key(), NOW)).isNull();
    }

    @Example
    void forgetsOldDeletesAndReceiptsButNeverTheHighestSequenceNumber() {
        Change delete = change(new Key("a", 1), 0, 50, true);
        Ledger ledger = fold(List.of(writes(new WriteId(1, 0), NOW, delete)));
        assertThat(ledger.deletion(delete.key(), NOW + Ledger.TOMBSTONE_LIFE.toMillis() + 1))
                .isNull();

        ledger.apply(writes(
                new WriteId(2, 0), NOW + Ledger.RECEIPT_LIFE.toMillis() + 1, change(new Key("b", 1), 0, 3, false)));

        assertThat(ledger.deletion(delete.key(), NOW)).isNull();
        assertThat(ledger.receipt(1)).isNull();
        assertThat(ledger.highestSeqNo()).isEqualTo(50);
    }

    @Example
    void aMassDeleteKeepsOnlyItsNewestTombstonesAndAnIdleLedgerEndsUpEmpty() {
        List<Change> deletes = IntStream.rangeClosed(0, Ledger.MAX_TOMBSTONES)
                .mapToObj(n -> change(key(n), n, n, true))
                .toList();
        Ledger ledger = fold(List.of(new Entry.Writes(new WriteId(1, 0), NOW, 1, deletes, null)));
        assertThat(ledger.deletion(key(0), NOW)).isNull();
        assertThat(ledger.deletion(key(1), NOW)).isNotNull();

        ledger.forgetOld(NOW + Ledger.RECEIPT_LIFE.toMillis() + 1);

        assertThat(ledger.remembersWrites()).isFalse();
    }

    private static List<Entry> history(Random random) {
        List<Entry> entries = new ArrayList<>(List.of(new Entry.Opening()));
        for (int position = 1; position < 20; position++) {
            List<Change> changes = new ArrayList<>();
            for (int item = random.nextInt(3); item >= 0; item--) {
                changes.add(
                        change(key(random.nextInt(5)), item, position * 10L + changes.size(), random.nextBoolean()));
            }
            entries.add(new Entry.Writes(
                    new WriteId(random.nextInt(3), position),
                    NOW + position,
                    1,
                    changes,
                    new Entry.Cursor(0, position)));
        }
        entries.add(random.nextBoolean() ? new Entry.Seal() : new Entry.SourceSealed(0, random.nextInt(400)));
        return entries;
    }

    private static List<Object> facts(Ledger ledger) {
        List<Object> facts = new ArrayList<>(
                List.of(ledger.highestSeqNo(), ledger.isSealed(), ledger.holdsSealsOf(List.of(0)), ledger.cursor(0)));
        IntStream.range(0, 5).forEach(n -> facts.add(ledger.deletion(key(n), NOW)));
        IntStream.range(0, 3)
                .forEach(session -> facts.add(Optional.ofNullable(ledger.receipt(session))
                        .map(receipt -> List.of(receipt.sequence(), receipt.outcomes()))));
        return facts;
    }

    private static Ledger fold(List<Entry> entries) {
        Ledger ledger = new Ledger();
        entries.forEach(ledger::apply);
        return ledger;
    }

    private static Key key(int n) {
        return Key.of("ключ-" + n, null);
    }

    private static Entry writes(WriteId id, long time, Change change) {
        return new Entry.Writes(id, time, 1, List.of(change), null);
    }

    private static Change change(Key key, int item, long seqNo, boolean delete) {
        return new Change(
                key,
                item % 2 == 0 ? null : "route",
                delete ? null : new BytesRef("{}"),
                new AppliedWrite(item, new Stamp(2, seqNo, 1), true));
    }
}
