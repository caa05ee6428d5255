package io.cleave.engine.search.suggest;

import com.google.common.collect.ImmutableMap;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.search.query.SideSearches;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.search.term.Token;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Corrects each word by itself. */
record TermSuggester(String text, @Nullable String analyzer, Spelling spelling) implements Suggester {
    private static final int MAX_WORDS = 256;

    static Suggester read(String text, Options options) {
        return new TermSuggester(
                options.flag("lowercase_terms", false) ? text.toLowerCase(Locale.ROOT) : text,
                options.string("analyzer"),
                Spelling.read(options));
    }

    @Override
    public String type() {
        return "term";
    }

    @Override
    public List<Lead> gather(Suggestions.Site site) throws IOException {
        TermField field = site.termField(spelling.field());
        if (field == null) {
            return List.of();
        }
        List<Token> tokens = site.tokens(field, analyzer, text);
        if (tokens.size() > MAX_WORDS) {
            throw Options.illegal("the text of a term suggester may have at most %d words".formatted(MAX_WORDS));
        }
        List<Lead> leads = new ArrayList<>();
        for (Token token : tokens) {
            Lead.Word word = new Lead.Word(field.name(), token.text(), token.start(), token.end(), 1);
            leads.add(word);
            leads.addAll(spelling.gather(word, 0, site));
        }
        return leads;
    }

    @Override
    public List<Object> choose(List<Lead> leads, TermCounts counts, SideSearches side) {
        return Lead.Word.among(leads).stream()
                .<Object>map(word -> Suggester.entry(
                        word.text(),
                        word.start(),
                        word.end() - word.start(),
                        spelling.choose(word, 0, leads, counts).stream()
                                .map(candidate -> ImmutableMap.of(
                                        "text",
                                        candidate.text(),
                                        "score",
                                        candidate.score(),
                                        "freq",
                                        candidate.documents()))
                                .toList()))
                .toList();
    }
}
