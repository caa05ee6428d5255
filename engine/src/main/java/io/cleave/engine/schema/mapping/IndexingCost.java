package io.cleave.engine.schema.mapping;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.support.memory.Heap;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the memory that one document will take while it is parsed and indexed, so that one which would not fit is
 * refused before Lucene sees it. Lucene cannot flush half a document, and keeps about a hundred bytes for each distinct term.
 *
 * <p>A text counts as if each of its terms were new. Only once that bound is large are its terms counted, by analysing it.
 */
public final class IndexingCost {
    /** A source is decoded into characters, and copied into the stored fields and the log. */
    private static final int BYTES_PER_SOURCE_BYTE = 4;

    public static final long LARGEST_SOURCE = Heap.ONE_DOCUMENT / BYTES_PER_SOURCE_BYTE;

    private static final int FIELD_BYTES = 96;
    private static final int TERM_BYTES = 96;
    private static final int OCCURRENCE_BYTES = 4;
    private static final int TOKENS_PER_CHECK = 1 << 14;
    private static final int SKETCH_PRECISION = 10;
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    private long held;
    private long bound;

    private @Nullable UltraLogLog distinctTerms;
    private long tokens;
    private long tokenCharacters;
    private long measured;

    IndexingCost(BytesRef source) {
        held = source.length;
        bound = ofSource(source);
    }

    /** What is known of a document's cost before it is parsed. */
    public static long ofSource(BytesRef source) {
        return (long) BYTES_PER_SOURCE_BYTE * source.length;
    }

    public static void requireSmallEnough(BytesRef source) {
        if (source.length > LARGEST_SOURCE) {
            throw new CleaveException(
                    ErrorCode.CONTENT_TOO_LONG,
                    "the document has more than %d bytes, a twentieth of this node's heap".formatted(LARGEST_SOURCE));
        }
    }

    void add(IndexableField field) {
        held += FIELD_BYTES;
        if (field instanceof Value.Text text) {
            double mostTerms = (text.stringValue().length() + 1) * Analysis.termsPerCharacter(text.analyzer());
            if (bound + mostTerms * TERM_BYTES <= Heap.ORDINARY_DOCUMENT) {
                bound += (long) (mostTerms * TERM_BYTES);
            } else if (!isTooHigh()) {
                measure(text);
            }
        } else {
            int length = field.binaryValue() == null
                    ? Float.BYTES * field.fieldType().vectorDimension()
                    : field.binaryValue().length;
            held += length;
            // A term and a doc value.
            bound += (field.numericValue() == null ? TERM_BYTES : Long.BYTES) + 2L * length;
        }
    }

    /** For what lives only while the document is parsed. */
    void addTemporary(int bytes) {
        bound += bytes;
    }

    private void measure(Value.Text text) {
        if (distinctTerms == null) {
            distinctTerms = UltraLogLog.create(SKETCH_PRECISION);
        }
        try (TokenStream stream = text.analyzer().tokenStream(text.name(), text.stringValue())) {
            CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
            for (stream.reset(); !isTooHigh() && stream.incrementToken(); ) {
                distinctTerms.add(HASHER.hashLongIntToLong(
                        HASHER.hashCharsToLong(term), text.name().hashCode()));
                tokenCharacters += term.length();
                if (++tokens % TOKENS_PER_CHECK == 0) {
                    estimate();
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void estimate() {
        if (distinctTerms != null && tokens > 0) {
            double perTerm = TERM_BYTES + 2.0 * tokenCharacters / tokens;
            // Long terms that repeat take no memory, but they do take time.
            measured = (long) (distinctTerms.getDistinctCountEstimate() * perTerm)
                    + tokens * OCCURRENCE_BYTES
                    + tokenCharacters / 8;
        }
    }

    boolean isTooHigh() {
        return total() > Heap.ONE_DOCUMENT;
    }

    CleaveException refusal() {
        return new CleaveException(
                ErrorCode.CONTENT_TOO_LONG,
                "indexing the document needs more than %d bytes of memory, a fifth of this node's heap: it is too long, or has too many distinct terms"
                        .formatted(Heap.ONE_DOCUMENT));
    }

    /** Ends the count. */
    ParsedDocument of(List<List<IndexableField>> block, boolean needsRouting, IndexMode mode) {
        estimate();
        return new ParsedDocument(block, held, total(), needsRouting, mode);
    }

    private long total() {
        return bound + measured + held / 2;
    }
}
