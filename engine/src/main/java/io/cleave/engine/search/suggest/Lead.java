package io.cleave.engine.search.suggest;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Comparator;
import java.util.List;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;

/** Something that a part has found for a suggester. */
public sealed interface Lead {
    int OWN_BYTES = 384;

    Codec<Lead> CODEC = new Codec<Lead>(
                    (out, lead) -> {
                        switch (lead) {
                            case Word word -> word.write(out.writeByte(0));
                            case Variant(var word, var generator, var field, var asked, var term, var text) ->
                                word.write(out.writeByte(1))
                                        .writeNumber(generator)
                                        .writeString(field)
                                        .writeString(asked)
                                        .writeString(term)
                                        .writeString(text);
                            case Completion(var text, var score, var option) ->
                                out.writeByte(2)
                                        .writeString(text)
                                        .writeDouble(score)
                                        .writeBytes(option);
                        }
                    },
                    in -> switch (in.readByte()) {
                        case 0 -> Word.read(in);
                        case 1 ->
                            new Variant(
                                    Word.read(in),
                                    in.readIntNumber(),
                                    in.readString(),
                                    in.readString(),
                                    in.readString(),
                                    in.readString());
                        default -> new Completion(in.readString(), (float) in.readDouble(), in.readBytes());
                    })
            .chargingEach(OWN_BYTES);

    /** About the memory that it holds. */
    static long bytes(Lead lead) {
        return (long) OWN_BYTES + (lead instanceof Completion completion ? completion.option.length : 0);
    }

    /**
     * A token of the text.
     *
     * @param field the one that it was analysed for, which is never an alias
     * @param gram the most words that the field joins into one term
     */
    record Word(String field, String text, int start, int end, int gram) implements Lead {
        static List<Word> among(List<Lead> leads) {
            return leads.stream()
                    .filter(Word.class::isInstance)
                    .map(Word.class::cast)
                    .distinct()
                    .sorted(Comparator.comparingInt(Word::start).thenComparing(Word::text))
                    .toList();
        }

        Term term() {
            return new Term(field, text);
        }

        WireWriter write(WireWriter out) {
            return out.writeString(field)
                    .writeString(text)
                    .writeNumber(start)
                    .writeNumber(end)
                    .writeNumber(gram);
        }

        static Word read(WireReader in) {
            return new Word(
                    in.readString(), in.readString(), in.readIntNumber(), in.readIntNumber(), in.readIntNumber());
        }
    }

    /**
     * A term that is spelt much like a word.
     *
     * @param asked the word as the generator looked for it
     * @param text the term as it is suggested
     */
    record Variant(Word word, int generator, String field, String asked, String term, String text) implements Lead {}

    /** The option is JSON. */
    record Completion(String text, float score, BytesRef option) implements Lead {}
}
