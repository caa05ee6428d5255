package io.cleave.engine.search.term;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.Operations;
import org.jspecify.annotations.Nullable;

/** Says which terms every part of a search is to count. */
public sealed interface TermProbe {
    Codec<TermProbe> CODEC = new Codec<>(
            (out, probe) -> {
                switch (probe) {
                    case Listed(var terms) -> out.writeByte(0).writeList(terms, TermCounts.TERM::write);
                    case Analysed(var passages) -> out.writeByte(1).writeList(passages, Passage.CODEC::write);
                    case Prefixed(var field, var prefix, var anyCase, var after, var size) ->
                        out.writeByte(2)
                                .writeString(field)
                                .writeString(prefix)
                                .writeBoolean(anyCase)
                                .writeOptional(after, WireWriter::writeString)
                                .writeNumber(size);
                }
            },
            in -> switch (in.readByte()) {
                case 0 -> new Listed(in.readList(TermCounts.TERM::read));
                case 1 -> new Analysed(in.readList(Passage.CODEC::read));
                default ->
                    new Prefixed(
                            in.readString(),
                            in.readString(),
                            in.readBoolean(),
                            in.readOptional(WireReader::readString),
                            in.readIntNumber());
            });

    void run(TermCounter counter, Mapping mapping) throws IOException;

    record Listed(List<Term> terms) implements TermProbe {
        @Override
        public void run(TermCounter counter, Mapping mapping) throws IOException {
            for (Term term : terms) {
                counter.count(term);
            }
        }
    }

    record Analysed(List<Passage> passages) implements TermProbe {
        @Override
        public void run(TermCounter counter, Mapping mapping) throws IOException {
            new Listed(List.copyOf(Passage.frequencies(passages, mapping).keySet())).run(counter, mapping);
        }
    }

    /** The first terms that start with a prefix. They are only found, and each part counts one document for each. */
    record Prefixed(
            String field,
            String prefix,
            boolean anyCase,
            @Nullable String after,
            int size) implements TermProbe {
        @Override
        public void run(TermCounter counter, Mapping mapping) throws IOException {
            MappedField mapped = mapping.field(field);
            if (mapped == null) {
                return;
            }
            if (!mapped.hasTerms() || !mapped.terms().hasPlainTerms()) {
                throw Options.illegal(
                        "the terms of the field [%s] of type [%s] cannot be listed".formatted(field, mapped.type()));
            }
            CompiledAutomaton pattern = new CompiledAutomaton(Operations.determinize(
                    Operations.concatenate(List.of(
                            anyCase ? Automata.makeCaseInsensitiveString(prefix) : Automata.makeString(prefix),
                            Automata.makeAnyString())),
                    Operations.DEFAULT_DETERMINIZE_WORK_LIMIT));
            for (BytesRef term :
                    counter.first(mapped.name(), pattern, after == null ? null : new BytesRef(after), size)) {
                counter.counts().terms.put(new Term(field, term), new TermCounts.Count(1, 1, 1));
            }
        }
    }
}
