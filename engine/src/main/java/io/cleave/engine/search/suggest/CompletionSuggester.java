package io.cleave.engine.search.suggest;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.Completing;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.search.query.Fuzziness;
import io.cleave.engine.search.query.SideSearches;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BulkScorer;
import org.apache.lucene.search.CollectionTerminatedException;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.suggest.BitsProducer;
import org.apache.lucene.search.suggest.document.CompletionQuery;
import org.apache.lucene.search.suggest.document.FuzzyCompletionQuery;
import org.apache.lucene.search.suggest.document.PrefixCompletionQuery;
import org.apache.lucene.search.suggest.document.RegexCompletionQuery;
import org.apache.lucene.search.suggest.document.TopSuggestDocs;
import org.apache.lucene.search.suggest.document.TopSuggestDocsCollector;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.Operations;
import org.apache.lucene.util.automaton.RegExp;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.util.RawValue;

/** Completes a prefix with the heaviest inputs of a {@code completion} field, at most one from each document. */
record CompletionSuggester(
        String text,
        boolean isPattern,
        String field,
        int size,
        boolean distinct,
        @Nullable Object fuzzy,
        @Nullable Object regex,
        Map<String, Object> contexts)
        implements Suggester {
    private static final int LONGEST_TEXT = 1000;
    private static final int MOST_INPUTS = 5000;
    private static final Comparator<Lead.Completion> BEST_FIRST =
            Comparator.comparingDouble(Lead.Completion::score).reversed().thenComparing(Lead.Completion::text);

    static Suggester read(String text, boolean isPattern, Options options) {
        if (text.length() > LONGEST_TEXT) {
            throw Options.illegal(
                    "a [prefix] or [regex] to complete may have at most %d characters".formatted(LONGEST_TEXT));
        }
        options.acceptHints("shard_size");
        Object fuzzy = options.take("fuzzy");
        return new CompletionSuggester(
                text,
                isPattern,
                options.requiredString("field"),
                options.integer("size", 5, 1, Suggestions.MAX_SIZE),
                options.flag("skip_duplicates", false),
                fuzzy instanceof Boolean enabled ? enabled ? Map.of() : null : fuzzy,
                options.take("regex"),
                options.map("contexts"));
    }

    @Override
    public String type() {
        return "completion";
    }

    @Override
    public List<Lead> gather(Suggestions.Site site) throws IOException {
        MappedField mapped = site.mapping().field(field);
        if (mapped == null) {
            return List.of();
        }
        Completing completing = mapped.offering(Completing.class, "completion");
        List<TopSuggestDocs.SuggestScoreDoc> found;
        try {
            found = find(
                    ContextFilter.around(query(new Term(mapped.name(), text), completing, site), completing, contexts),
                    site);
        } catch (IllegalArgumentException failure) {
            throw Options.illegal("failed to complete [%s]: %s".formatted(text, failure.getMessage()));
        }
        List<BytesRef> hits = site.fetch(found, site.mapping().levelOf(mapped.name()));
        List<Lead> leads = new ArrayList<>();
        for (TopSuggestDocs.SuggestScoreDoc doc : found) {
            Map<String, BytesRef> option =
                    new LinkedHashMap<>(Map.of("text", Json.write(out -> out.writeString(doc.key.toString()))));
            option.putAll(Json.properties(hits.get(leads.size())));
            if (doc.context != null) {
                option.put(
                        "contexts",
                        Json.write(out -> out.writePOJO(ContextFilter.describe(doc.context.toString(), completing))));
            }
            leads.add(new Lead.Completion(doc.key.toString(), doc.score, Json.object(option)));
        }
        return leads;
    }

    private CompletionQuery query(Term term, Completing completing, Suggestions.Site site) {
        // Lucene looks further than it otherwise would once it is told of a filter.
        BitsProducer filter = site.visible() == null
                ? null
                : new BitsProducer() {
                    @Override
                    public Bits getBits(LeafReaderContext leaf) throws IOException {
                        return site.searcher()
                                .prepare(requireNonNull(site.visible()), ScoreMode.COMPLETE_NO_SCORES)
                                .liveMatches(leaf);
                    }
                };
        Options options = Options.of(isPattern ? "regex" : "fuzzy", isPattern ? regex : fuzzy);
        int work = options.integer(
                "max_determinized_states",
                Operations.DEFAULT_DETERMINIZE_WORK_LIMIT,
                1,
                Operations.DEFAULT_DETERMINIZE_WORK_LIMIT);
        CompletionQuery query;
        if (isPattern) {
            query = new RegexCompletionQuery(
                    term, options.oneOf("flags", "all", "none").equals("all") ? RegExp.ALL : RegExp.NONE, work, filter);
        } else if (fuzzy == null) {
            query = new PrefixCompletionQuery(completing.prefixAnalyzer(), term, filter);
        } else {
            int edits = Fuzziness.parse(
                            Options.of("fuzzy", Map.of("fuzziness", options.string("fuzziness", "1"))),
                            "",
                            "transpositions")
                    .editsFor(term.bytes());
            query = new FuzzyCompletionQuery(
                    completing.prefixAnalyzer(),
                    term,
                    filter,
                    edits,
                    options.flag("transpositions", true),
                    options.integer("prefix_length", 1, 0, LONGEST_TEXT),
                    options.integer("min_length", 3, 0, LONGEST_TEXT),
                    options.flag("unicode_aware", false),
                    work);
        }
        options.done();
        return query;
    }

    private List<TopSuggestDocs.SuggestScoreDoc> find(CompletionQuery query, Suggestions.Site site) throws IOException {
        List<TopSuggestDocs.SuggestScoreDoc> found = new ArrayList<>();
        List<LeafReaderContext> leaves = site.searcher().view().leaves();
        Weight weight = leaves.isEmpty()
                ? null
                : query.createWeight(new IndexSearcher(leaves.getFirst().reader()), ScoreMode.COMPLETE, 1);
        for (LeafReaderContext leaf : leaves) {
            BulkScorer scorer =
                    site.searcher().hasTime() ? requireNonNull(weight).bulkScorer(leaf) : null;
            if (scorer != null) {
                found.addAll(bestIn(leaf, scorer, query.getFilter() != null));
            }
        }
        Set<String> texts = new HashSet<>();
        found.sort(Comparator.<TopSuggestDocs.SuggestScoreDoc>comparingDouble(doc -> -doc.score)
                .thenComparing(doc -> doc.key.toString()));
        return found.stream()
                .filter(doc -> !distinct || texts.add(doc.key.toString()))
                .limit(size)
                .toList();
    }

    /** Lucene counts inputs, and several of the best may be of one document, so it is asked for more until there are enough. */
    private List<TopSuggestDocs.SuggestScoreDoc> bestIn(LeafReaderContext leaf, BulkScorer scorer, boolean filtered)
            throws IOException {
        for (int asked = 2 * size; ; asked *= 8) {
            TopSuggestDocsCollector collector = new TopSuggestDocsCollector(asked, distinct);
            try {
                scorer.score(
                        collector.getLeafCollector(leaf),
                        leaf.reader().getLiveDocs(),
                        0,
                        DocIdSetIterator.NO_MORE_DOCS);
            } catch (CollectionTerminatedException _) {
                // No later input can be among the best.
            }
            collector.finish();
            TopSuggestDocs.SuggestScoreDoc[] inputs = collector.get().scoreLookupDocs();
            Set<Integer> documents = new HashSet<>();
            List<TopSuggestDocs.SuggestScoreDoc> best = Arrays.stream(inputs)
                    .filter(input -> documents.add(input.doc))
                    .limit(size)
                    .toList();
            boolean exhausted =
                    inputs.length < asked && !filtered && !leaf.reader().hasDeletions();
            if (best.size() == size
                    || exhausted
                    || asked >= Math.min(MOST_INPUTS, 8L * leaf.reader().maxDoc())) {
                return best;
            }
        }
    }

    @Override
    public List<Object> choose(List<Lead> leads, TermCounts counts, SideSearches side) {
        Set<String> texts = new HashSet<>();
        return List.of(Suggester.entry(
                text,
                0,
                text.length(),
                leads.stream()
                        .map(Lead.Completion.class::cast)
                        .sorted(BEST_FIRST)
                        .filter(completion -> !distinct || texts.add(completion.text()))
                        .limit(size)
                        .map(completion -> new RawValue(completion.option().utf8ToString()))
                        .toList()));
    }
}
