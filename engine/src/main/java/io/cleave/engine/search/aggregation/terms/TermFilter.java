package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;
import org.apache.lucene.util.automaton.ByteRunAutomaton;
import org.apache.lucene.util.automaton.Operations;
import org.apache.lucene.util.automaton.RegExp;
import org.apache.lucene.util.automaton.TooComplexToDeterminizeException;
import org.jspecify.annotations.Nullable;

/** The {@code include} and {@code exclude} of a terms aggregation: lists of values, regular expressions, or a partition. */
final class TermFilter {
    private static final int MAX_PATTERN_LENGTH = 1000;

    private TermFilter() {}

    /** Tests keys, or is null if all pass. */
    static @Nullable Predicate<Object> parse(Spec spec, ValueFormat format) {
        Options options = spec.options();
        Object include = options.take("include");
        Object exclude = options.take("exclude");
        if (include == null && exclude == null) {
            return null;
        }
        if ((include instanceof String || exclude instanceof String) && !format.equals(ValueFormat.TEXT)) {
            throw Options.illegal(
                    "Aggregation [%s] cannot support regular expression style include/exclude settings as they can only be applied to string fields. Use an array of values for include/exclude clauses"
                            .formatted(spec.name()));
        }
        Predicate<Object> included = include == null ? _ -> true : matching(include, format);
        return exclude == null
                ? included
                : included.and(matching(exclude, format).negate());
    }

    private static Predicate<Object> matching(Object json, ValueFormat format) {
        if (json instanceof List) {
            return Options.asList(json).stream().map(format::parse).collect(Collectors.toSet())::contains;
        }
        if (json instanceof Map) {
            Options options = Options.of("include", json);
            int partitions = options.integer("num_partitions", 1, 1, Integer.MAX_VALUE);
            int partition = options.integer("partition", 0, 0, partitions - 1);
            options.done();
            // The hash of a BytesRef is seeded anew in each process, so nodes would disagree on it.
            return key -> Math.floorMod(
                            StringHelper.murmurhash3_x86_32(
                                    key instanceof BytesRef term ? term : new BytesRef(key.toString()), 31),
                            partitions)
                    == partition;
        }
        if (!format.equals(ValueFormat.TEXT) || json.toString().length() > MAX_PATTERN_LENGTH) {
            throw Options.illegal(
                    "[include] and [exclude] take a regular expression only for a keyword, and of at most %d characters"
                            .formatted(MAX_PATTERN_LENGTH));
        }
        try {
            ByteRunAutomaton pattern = new ByteRunAutomaton(Operations.determinize(
                    new RegExp(json.toString()).toAutomaton(), Operations.DEFAULT_DETERMINIZE_WORK_LIMIT));
            MemoryAccount.current().charge(pattern.ramBytesUsed());
            return key -> key instanceof BytesRef term && pattern.run(term.bytes, term.offset, term.length);
        } catch (IllegalArgumentException | TooComplexToDeterminizeException failure) {
            throw Options.illegal("bad regular expression [%s]: %s".formatted(json, failure.getMessage()));
        }
    }
}
