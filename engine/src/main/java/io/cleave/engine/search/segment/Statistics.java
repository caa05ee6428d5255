package io.cleave.engine.search.segment;

import io.cleave.engine.support.wire.Codec;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;

/** What the scores of a query depend on, summed over shards. The expansions are by the keys of their patterns. */
public record Statistics(
        Map<Term, TermStatistics> terms, Map<String, CollectionStatistics> fields, Map<String, Expansions> expansions) {
    static final Statistics NONE = new Statistics(Map.of(), Map.of(), Map.of());
    public static final Codec<Statistics> CODEC = new Codec<>(
            (out, all) -> out.writeList(
                            all.terms.entrySet(),
                            (_, term) -> out.writeString(term.getKey().field())
                                    .writeBytes(term.getKey().bytes())
                                    .writeNumber(term.getValue().docFreq())
                                    .writeNumber(term.getValue().totalTermFreq()))
                    .writeList(
                            all.fields.values(),
                            (_, field) -> out.writeString(field.field())
                                    .writeNumber(field.maxDoc())
                                    .writeNumber(field.docCount())
                                    .writeNumber(field.sumTotalTermFreq())
                                    .writeNumber(field.sumDocFreq()))
                    .writeList(
                            all.expansions.entrySet(),
                            (_, pattern) -> out.writeString(pattern.getKey())
                                    .writeNumber(pattern.getValue().limit())
                                    .writeList(
                                            pattern.getValue().best(),
                                            (_, each) -> out.writeString(
                                                            each.term().field())
                                                    .writeBytes(each.term().bytes())
                                                    .writeDouble(each.boost()))),
            in -> {
                Statistics all = empty();
                for (int left = in.readIntNumber(); left > 0; left--) {
                    Term term = new Term(in.readString(), in.readBytes());
                    all.terms.put(term, new TermStatistics(term.bytes(), in.readNumber(), in.readNumber()));
                }
                in.readList(_ -> new CollectionStatistics(
                                in.readString(), in.readNumber(), in.readNumber(), in.readNumber(), in.readNumber()))
                        .forEach(field -> all.fields.put(field.field(), field));
                for (int left = in.readIntNumber(); left > 0; left--) {
                    all.expansions.put(
                            in.readString(),
                            new Expansions(
                                    in.readIntNumber(),
                                    in.readList(_ -> new Expansions.Expansion(
                                            new Term(in.readString(), in.readBytes()), (float) in.readDouble()))));
                }
                return all;
            });

    public static Statistics empty() {
        return new Statistics(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }

    public static Statistics sumOf(Collection<Statistics> parts) {
        Statistics sum = empty();
        parts.forEach(sum::add);
        return sum;
    }

    public void add(Statistics more) {
        more.expansions.forEach((key, added) -> expansions.merge(key, added, Expansions::and));
        more.terms.forEach((term, added) -> terms.merge(
                term,
                added,
                (sum, _) -> new TermStatistics(
                        term.bytes(), sum.docFreq() + added.docFreq(), sum.totalTermFreq() + added.totalTermFreq())));
        more.fields.forEach((field, added) -> fields.merge(
                field,
                added,
                (sum, _) -> new CollectionStatistics(
                        field,
                        sum.maxDoc() + added.maxDoc(),
                        sum.docCount() + added.docCount(),
                        sum.sumTotalTermFreq() + added.sumTotalTermFreq(),
                        sum.sumDocFreq() + added.sumDocFreq())));
    }
}
