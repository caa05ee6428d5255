package io.cleave.engine.search.term;

import io.cleave.engine.search.segment.SearchMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PayloadAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * One token of some texts, placed as the index would place it.
 *
 * @param span how many positions it covers
 */
public record Token(
        BytesRef term,
        int position,
        int span,
        int start,
        int end,
        String type,
        @Nullable BytesRef payload) {
    private static final int BYTES = 128;

    /** Analyses the values of one field, which lie {@code gap} positions apart, and charges their tokens. */
    public static List<Token> of(Analyzer analyzer, String field, List<?> texts, int gap) {
        SearchMemory memory = new SearchMemory();
        List<Token> tokens = new ArrayList<>();
        int position = -1;
        int base = 0;
        for (Object text : texts) {
            try (TokenStream stream = analyzer.tokenStream(field, text.toString())) {
                TermToBytesRefAttribute term = stream.getAttribute(TermToBytesRefAttribute.class);
                PositionIncrementAttribute increment = stream.addAttribute(PositionIncrementAttribute.class);
                PositionLengthAttribute span = stream.addAttribute(PositionLengthAttribute.class);
                OffsetAttribute offsets = stream.addAttribute(OffsetAttribute.class);
                TypeAttribute type = stream.addAttribute(TypeAttribute.class);
                PayloadAttribute payloads = stream.addAttribute(PayloadAttribute.class);
                for (stream.reset(); stream.incrementToken(); ) {
                    memory.charge(BYTES + term.getBytesRef().length);
                    position += increment.getPositionIncrement();
                    tokens.add(new Token(
                            BytesRef.deepCopyOf(term.getBytesRef()),
                            position,
                            span.getPositionLength(),
                            base + offsets.startOffset(),
                            base + offsets.endOffset(),
                            type.type(),
                            payloads.getPayload() == null ? null : BytesRef.deepCopyOf(payloads.getPayload())));
                }
                stream.end();
                position += increment.getPositionIncrement() + gap;
                base += offsets.endOffset() + 1;
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return tokens;
    }

    public String text() {
        return Term.toString(term);
    }
}
