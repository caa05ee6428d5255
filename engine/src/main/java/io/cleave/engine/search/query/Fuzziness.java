package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.UnicodeUtil;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.LevenshteinAutomata;

/**
 * How far a term may be from the one that was asked for.
 *
 * @param oneEditFrom the length from which a term may differ by one edit
 * @param twoEditsFrom the same for two
 * @param scoring of the terms that are near enough
 */
public record Fuzziness(
        int oneEditFrom,
        int twoEditsFrom,
        int prefixLength,
        int maxExpansions,
        boolean transpositions,
        TermRewrite.Scoring scoring) {
    private static final Pattern AUTO = Pattern.compile("(?i)auto(?::(\\d{1,4}),(\\d{1,4}))?");

    private static final int AUTOMATON_BYTES_PER_LETTER = 32 << 10;

    /** The names of the options differ between queries, by a prefix and in one key. */
    public static Fuzziness parse(Options options, String prefix, String transpositionsKey) {
        Fuzziness auto = new Fuzziness(
                3,
                6,
                options.integer(prefix + "prefix_length", 0, 0, Integer.MAX_VALUE),
                options.integer(prefix + "max_expansions", 50, 1, QueryContext.MAX_CLAUSES),
                options.flag(transpositionsKey, true),
                TermRewrite.Scoring.BLENDED);
        String rewrite = options.string(transpositionsKey.replace("transpositions", "rewrite"));
        Fuzziness ranked = rewrite == null ? auto : auto.rewrittenBy(TermRewrite.parse(rewrite));
        return options.has("fuzziness") ? ranked.allowing(options.requiredString("fuzziness"), options) : ranked;
    }

    private Fuzziness rewrittenBy(TermRewrite rewrite) {
        return new Fuzziness(
                oneEditFrom,
                twoEditsFrom,
                prefixLength,
                rewrite.top() == 0 ? QueryContext.MAX_CLAUSES : rewrite.top(),
                transpositions,
                rewrite.scoring());
    }

    private Fuzziness allowing(String given, Options options) {
        Matcher lengths = AUTO.matcher(given);
        if (!lengths.matches()) {
            if (!given.matches("[012](\\.0)?")) {
                throw options.refusal("needs 0, 1, 2 or AUTO for [fuzziness], not [%s]".formatted(given));
            }
            return withEdits(given.charAt(0) - '0');
        }
        return lengths.group(1) == null
                ? this
                : from(Integer.parseInt(lengths.group(1)), Integer.parseInt(lengths.group(2)));
    }

    Fuzziness withEdits(int edits) {
        return from(edits >= 1 ? 0 : Integer.MAX_VALUE, edits >= 2 ? 0 : Integer.MAX_VALUE);
    }

    private Fuzziness from(int one, int two) {
        return new Fuzziness(one, two, prefixLength, maxExpansions, transpositions, scoring);
    }

    /** The edits that a term may take. It charges the automata for them. */
    public int editsFor(BytesRef term) {
        int length = UnicodeUtil.codePointCount(term);
        // Lucene builds the automata of one term at a time, so only a long term's matter.
        MemoryAccount.current().charge(AUTOMATON_BYTES_PER_LETTER * Math.max(0L, length - 64));
        return length >= twoEditsFrom ? 2 : length >= oneEditFrom ? 1 : 0;
    }

    Query of(TermField field, BytesRef term, QueryContext context) {
        int edits = editsFor(term);
        if (!field.hasPlainTerms()) {
            String text = TermPatterns.bounded(term.utf8ToString(), context);
            int exact = text.offsetByCodePoints(0, Math.min(prefixLength, UnicodeUtil.codePointCount(term)));
            Automaton near = new LevenshteinAutomata(text.substring(exact), transpositions)
                    .toAutomaton(edits, text.substring(0, exact));
            return context.matching(field, TermPatterns.compiled(field, near, text + "~" + edits));
        }
        return NearestTerms.of(new Term(field.name(), term), edits, this, context.visible());
    }
}
