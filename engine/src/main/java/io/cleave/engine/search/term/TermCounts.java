package io.cleave.engine.search.term;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.index.Term;

/** How often some terms occur, and how large their fields are. A term that occurs nowhere is absent. */
public final class TermCounts {
    static final int BYTES_PER_TERM = 192;

    static final Codec<Term> TERM = new Codec<>(
            (out, term) -> out.writeString(term.field()).writeBytes(term.bytes()),
            in -> new Term(in.readString(), in.readBytes()));

    public static final Codec<TermCounts> CODEC = new Codec<>(
            (out, counts) -> out.writeNumber(counts.documents)
                    .writeList(counts.terms.entrySet(), (_, term) -> {
                        TERM.write(out, term.getKey());
                        term.getValue().write(out);
                    })
                    .writeList(
                            counts.fields.entrySet(),
                            (_, field) -> field.getValue().write(out.writeString(field.getKey()))),
            in -> {
                TermCounts counts = new TermCounts();
                counts.documents = in.readNumber();
                for (int left = in.readIntNumber(); left > 0; left--) {
                    counts.terms.put(TERM.read(in), Count.read(in));
                }
                for (int left = in.readIntNumber(); left > 0; left--) {
                    counts.fields.put(in.readString(), Count.read(in));
                }
                return counts;
            });

    /**
     * The count of a term, or of all the terms of a field.
     *
     * @param postings the pairs of a term and a document that has it
     */
    public record Count(long documents, long postings, long occurrences) {
        static final Count NONE = new Count(0, 0, 0);

        Count plus(Count other) {
            return new Count(documents + other.documents, postings + other.postings, occurrences + other.occurrences);
        }

        void write(WireWriter out) {
            out.writeNumber(documents).writeNumber(postings).writeNumber(occurrences);
        }

        static Count read(WireReader in) {
            return new Count(in.readNumber(), in.readNumber(), in.readNumber());
        }
    }

    final SortedMap<Term, Count> terms = new TreeMap<>();
    final Map<String, Count> fields = new HashMap<>();
    long documents;

    public Count of(Term term) {
        return terms.getOrDefault(term, Count.NONE);
    }

    /** It is an estimate where a segment holds documents that were not counted. */
    public Count ofField(String field) {
        return fields.getOrDefault(field, Count.NONE);
    }

    /** All the documents that were counted in. */
    public long documents() {
        return documents;
    }

    /** The terms as text, in order. */
    public List<String> texts() {
        return terms.keySet().stream().map(Term::text).toList();
    }

    /** Lucene's classic weight of a term's rarity. */
    public double rarity(Term term) {
        return 1 + Math.log((documents + 1.0) / (of(term).documents + 1));
    }

    public void add(TermCounts more) {
        documents += more.documents;
        more.terms.forEach((term, count) -> terms.merge(term, count, Count::plus));
        more.fields.forEach((field, count) -> fields.merge(field, count, Count::plus));
    }

    /** About the memory that it holds. */
    public long bytes() {
        return terms.keySet().stream()
                .mapToLong(term -> BYTES_PER_TERM + term.bytes().length)
                .sum();
    }
}
