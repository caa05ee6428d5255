package io.cleave.engine.schema.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.cleave.engine.schema.format.ScanQuery;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.IndexableFieldType;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.AutomatonQuery;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.UnicodeUtil;

/**
 * A keyword of any length. A value too long for a term is indexed under a <em>stand-in</em>, its start and a digest, by
 * which it is found whole, counted and sorted. Patterns are tried on the value itself, which a binary doc value keeps.
 */
public final class WildcardField extends KeywordField {
    private static final byte FORMAT = 1;
    private static final int KEPT_BYTES = 32_000;
    private static final Pattern STAND_IN_END = Pattern.compile("\\.\\.\\.[0-9a-f]{64}");
    private static final int END_BYTES = 67;

    /** No field of a user's has an empty part in its name. */
    private final String longValuesField = name() + "..long";

    WildcardField(FieldSpec spec) {
        super(spec);
    }

    @Override
    void add(BytesRef value, List<IndexableField> document) {
        super.add(indexedAs(value), document);
        if (value.length > IndexWriter.MAX_TERM_LENGTH) {
            LongValues values = document.stream()
                    .filter(field -> field.name().equals(longValuesField))
                    .map(LongValues.class::cast)
                    .findAny()
                    .orElseGet(() -> {
                        LongValues first = new LongValues(longValuesField, new ArrayList<>());
                        document.add(first);
                        return first;
                    });
            values.values.add(value);
        }
    }

    /** All the long values of one document, since Lucene takes only one binary doc value. */
    record LongValues(String name, List<BytesRef> values) implements Value {
        @Override
        public IndexableFieldType fieldType() {
            return BinaryDocValuesField.TYPE;
        }

        @Override
        public BytesRef binaryValue() {
            return new WireWriter()
                    .writeByte(FORMAT)
                    .writeList(values, WireWriter::writeBytes)
                    .toBytes();
        }
    }

    @Override
    public BytesRef indexedAs(BytesRef value) {
        if (value.length <= IndexWriter.MAX_TERM_LENGTH) {
            return value;
        }
        int kept = KEPT_BYTES;
        while ((value.bytes[value.offset + kept] & 0xC0) == 0x80) {
            // The cut must not fall within a character.
            kept++;
        }
        return new BytesRef(
                (new BytesRef(value.bytes, value.offset, kept).utf8ToString() + "..." + digest(value)).getBytes(UTF_8));
    }

    private static String digest(BytesRef value) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(value.bytes, value.offset, value.length);
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException failure) {
            throw new IllegalStateException("every Java platform has SHA-256", failure);
        }
    }

    private static boolean isStandIn(BytesRef term) {
        int kept = term.length - END_BYTES;
        return kept >= KEPT_BYTES
                && kept < KEPT_BYTES + UnicodeUtil.MAX_UTF8_BYTES_PER_CHAR + 1
                && STAND_IN_END
                        .matcher(new String(term.bytes, term.offset + kept, END_BYTES, UTF_8))
                        .matches();
    }

    @Override
    public Query matching(AutomatonQuery pattern) {
        Query ofTerms = new TermSelection(
                pattern, multiTermRewrite(), pattern.getCompiled()::getTermsEnum, term -> !isStandIn(term));
        Supplier<Predicate<BytesRef>> fits = Suppliers.memoize(() -> acceptor(pattern));
        Query ofLongValues = new ScanQuery(pattern.toString(), segment -> {
            BinaryDocValues values = DocValues.getBinary(segment, longValuesField);
            return new ScanQuery.Scan(
                    values, () -> split(values.binaryValue()).stream().anyMatch(fits.get()));
        });
        return new ConstantScoreQuery(new BooleanQuery.Builder()
                .add(ofTerms, BooleanClause.Occur.SHOULD)
                .add(ofLongValues, BooleanClause.Occur.SHOULD)
                .build());
    }

    @Override
    public boolean hasImmenseValues() {
        return true;
    }

    @Override
    public BytesRef valueOf(BytesRef term, LeafReader segment, int doc) throws IOException {
        if (!isStandIn(term)) {
            return term;
        }
        BinaryDocValues values = DocValues.getBinary(segment, longValuesField);
        return (values.advanceExact(doc) ? split(values.binaryValue()) : List.<BytesRef>of())
                .stream()
                        .filter(value -> indexedAs(value).equals(term))
                        .findAny()
                        .orElse(term);
    }

    private static List<BytesRef> split(BytesRef joined) {
        WireReader in = new WireReader(joined);
        if (in.readByte() != FORMAT) {
            throw new IllegalStateException("a later version wrote this long wildcard value");
        }
        return in.readList(WireReader::readBytes);
    }
}
