package io.cleave.engine.search.suggest;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.search.hit.Fetcher;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.search.hit.HitContent;
import io.cleave.engine.search.hit.Order;
import io.cleave.engine.search.hit.Ranking;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.query.SideSearches;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.search.term.TermCounter;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.search.term.Token;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The suggesters of a search, by name. */
public final class Suggestions {
    static final int MAX_SIZE = 1000;
    private static final int MAX_SUGGESTERS = 64;

    private final Map<String, Suggester> suggesters = new LinkedHashMap<>();

    /** One part of the search. */
    public static final class Site {
        private final QueryContext context;
        private final Searcher searcher;
        private final HitContent content;
        private final @Nullable Query visible;
        private @Nullable TermCounter counter;

        /** Without a query for the visible documents, all are. */
        public Site(QueryContext context, Searcher searcher, HitContent content, @Nullable Query visible) {
            this.context = context;
            this.searcher = searcher;
            this.content = content;
            this.visible = visible;
        }

        Mapping mapping() {
            return context.mapping();
        }

        Searcher searcher() {
            return searcher;
        }

        @Nullable
        Query visible() {
            return visible;
        }

        public TermCounter counter() throws IOException {
            if (counter == null) {
                counter = new TermCounter(searcher, visible);
            }
            return counter;
        }

        /** All that has been counted here. */
        public TermCounts counts() {
            return counter == null ? new TermCounts() : counter.counts();
        }

        /** Null if it is not mapped. */
        @Nullable
        TermField termField(String name) {
            MappedField field = mapping().field(name);
            if (field != null && !(field.hasTerms() && field.terms().hasPlainTerms())) {
                throw Options.illegal(
                        "the field [%s] of type [%s] has no terms to suggest".formatted(name, field.type()));
            }
            return field == null ? null : field.terms();
        }

        List<Token> tokens(TermField field, @Nullable String analyzer, String text) {
            return Token.of(
                    analyzer == null
                            ? field.searchAnalyzer(false)
                            : mapping().analysis().analyzer(analyzer),
                    field.name(),
                    List.of(text),
                    0);
        }

        /** The JSON of some documents as hits, with nothing of the search's own query. */
        List<BytesRef> fetch(List<? extends ScoreDoc> documents, MappedObject level) throws IOException {
            QueryContext plain = new QueryContext(mapping(), context.index(), context.now());
            return new Fetcher(
                            content,
                            new Ranking(Order.parse(List.of()), level, plain, searcher),
                            null,
                            MatchAllDocsQuery.INSTANCE,
                            plain,
                            searcher)
                            .fetch(documents.stream()
                                    .map(doc -> new Hit(searcher.placeOf(doc.doc), List.of(), doc.score, null, null))
                                    .toList())
                            .stream()
                            .map(hit -> requireNonNull(hit.json()))
                            .toList();
        }
    }

    public Suggestions(Options options) {
        String common = options.string("text");
        options.entries().forEach((name, json) -> suggesters.put(name, read(Options.of(name, json), common)));
        if (suggesters.size() > MAX_SUGGESTERS) {
            throw Options.illegal("a search may have at most %d suggesters".formatted(MAX_SUGGESTERS));
        }
    }

    private static Suggester read(Options outer, @Nullable String common) {
        boolean isPattern = outer.has("regex");
        String text = Stream.of(outer.string("regex"), outer.string("prefix"), outer.string("text"), common)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> Options.illegal("The required text option is missing"));
        String type = outer.soleKey("type of suggester");
        Options options = outer.object(type);
        Suggester suggester = switch (type) {
            case "term" -> TermSuggester.read(text, options);
            case "phrase" -> PhraseSuggester.read(text, options);
            case "completion" -> CompletionSuggester.read(text, isPattern, options);
            default -> throw outer.refusal("does not support the suggester [%s]".formatted(type));
        };
        options.done();
        return suggester;
    }

    public boolean isEmpty() {
        return suggesters.isEmpty();
    }

    /** The leads of one part, by the names of their suggesters. */
    public Map<String, List<Lead>> gather(Site site) throws IOException {
        Map<String, List<Lead>> leads = new HashMap<>();
        for (Map.Entry<String, Suggester> each : suggesters.entrySet()) {
            List<Lead> found = each.getValue().gather(site);
            MemoryAccount.current().charge(found.stream().mapToLong(Lead::bytes).sum());
            leads.put(each.getKey(), found);
        }
        return leads;
    }

    /** The entries of one suggester in the answer. */
    public record Answer(String type, String name, List<Object> entries) {}

    public List<Answer> choose(Map<String, List<Lead>> leads, TermCounts counts, SideSearches side) {
        return suggesters.entrySet().stream()
                .map(each -> new Answer(
                        each.getValue().type(),
                        each.getKey(),
                        each.getValue().choose(leads.getOrDefault(each.getKey(), List.of()), counts, side)))
                .toList();
    }
}
