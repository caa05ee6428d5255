package io.cleave.node.query;

import io.cleave.node.dsl.Options;
import io.cleave.node.memory.MemoryAccount;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.UnicodeUtil;

/**
 * How far a term may be from the one that was asked for.
 *
 * @param oneEditFrom the length from which a term may differ by one edit
 * @param twoEditsFrom the same for two
 */
record Fuzziness(int oneEditFrom, int twoEditsFrom, int prefixLength, int maxExpansions, boolean transpositions) {
    private static final Pattern AUTO = Pattern.compile("(?i)auto(?::(\\d{1,4}),(\\d{1,4}))?");

    private static final int AUTOMATON_BYTES_PER_LETTER = 32 << 10;

    /** The names of the options differ between queries, by a prefix and in one key. */
    static Fuzziness parse(Options options, String prefix, String transpositionsKey) {
        Fuzziness auto = new Fuzziness(
                3,
                6,
                options.integer(prefix + "prefix_length", 0, 0, Integer.MAX_VALUE),
                options.integer(prefix + "max_expansions", 50, 1, QueryContext.MAX_CLAUSES),
                options.flag(transpositionsKey, true));
        String given = options.string("fuzziness", "auto");
        Matcher lengths = AUTO.matcher(given);
        if (!lengths.matches()) {
            if (!given.matches("[012](\\.0)?")) {
                throw options.refusal("needs 0, 1, 2 or AUTO for [fuzziness], not [%s]".formatted(given));
            }
            return auto.withEdits(given.charAt(0) - '0');
        }
        return lengths.group(1) == null
                ? auto
                : auto.from(Integer.parseInt(lengths.group(1)), Integer.parseInt(lengths.group(2)));
    }

    Fuzziness withEdits(int edits) {
        return from(edits >= 1 ? 0 : Integer.MAX_VALUE, edits >= 2 ? 0 : Integer.MAX_VALUE);
    }

    private Fuzziness from(int one, int two) {
        return new Fuzziness(one, two, prefixLength, maxExpansions, transpositions);
    }

    Query of(Term term) {
        int length = UnicodeUtil.codePointCount(term.bytes());
        // Lucene builds the automata of one term at a time, so only a long term's matter.
        MemoryAccount.current().charge(AUTOMATON_BYTES_PER_LETTER * Math.max(0L, length - 64));
        return new FuzzyQuery(
                term,
                length >= twoEditsFrom ? 2 : length >= oneEditFrom ? 1 : 0,
                prefixLength,
                maxExpansions,
                transpositions);
    }
}
