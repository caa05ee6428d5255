package io.cleave.engine.search.segment;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A hash of each term of one segment, which names the term on any node. */
public final class TermHashes implements Accountable {
    public static final Hasher64 HASHER = Hashing.komihash5_0();
    /** Finding one term decompresses a block of them, and takes about as long as reading this many in order. */
    private static final int TERMS_PER_LOOKUP = 16;

    private final long[] hashes;

    private TermHashes(long[] hashes) {
        this.hashes = hashes;
    }

    /** Reads the hashes of each document's terms, or that of {@code missing} if it has none. */
    public static Column.Cursor open(LeafReader segment, String field, @Nullable BytesRef missing) throws IOException {
        Column.Cursor ordinals = TermOrdinals.open(segment, field, missing != null);
        SortedSetDocValues terms = DocValues.getSortedSet(segment, field);
        long ofMissing = missing == null ? 0 : hash(missing);
        DecodedValues<TermHashes> quick = new DecodedValues<>(
                segment, field, TermHashes.class, terms.getValueCount() / TERMS_PER_LOOKUP, () -> decode(terms));
        return (rows, into) -> {
            ordinals.read(rows, into);
            TermHashes decoded = quick.orCount(into.size);
            for (int row = 0; row < into.size; row++) {
                long ordinal = into.values[row];
                into.values[row] = ordinal == TermOrdinals.NONE
                        ? ofMissing
                        : decoded == null ? hash(terms.lookupOrd(ordinal)) : decoded.hashes[(int) ordinal];
            }
        };
    }

    private static @Nullable TermHashes decode(SortedSetDocValues terms) throws IOException {
        if (terms.getValueCount() > DecodedValues.LARGEST_BYTES / Long.BYTES) {
            return null;
        }
        long[] hashes = new long[(int) terms.getValueCount()];
        TermsEnum each = terms.termsEnum();
        for (int ordinal = 0; ordinal < hashes.length; ordinal++) {
            hashes[ordinal] = hash(each.next());
        }
        return new TermHashes(hashes);
    }

    private static long hash(BytesRef term) {
        return HASHER.hashBytesToLong(term.bytes, term.offset, term.length);
    }

    @Override
    public long ramBytesUsed() {
        return (long) Long.BYTES * hashes.length;
    }
}
