package io.cleave.engine.schema.analysis;

import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.miscellaneous.ConditionalTokenFilter;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.jspecify.annotations.Nullable;

/** The token filters that run others: {@code condition} and {@code multiplexer}. */
final class NestingFilters {
    static final Set<String> TYPES = Set.of("condition", "multiplexer");

    private static final int MAX_INNER = 32;

    private NestingFilters() {}

    static Chain.Filter filter(String type, Options options, Function<Object, Chain.Filter> named) {
        List<Chain.Filter> used = new ArrayList<>();
        Function<List<?>, UnaryOperator<TokenStream>> chained = names -> {
            if (used.size() + names.size() > MAX_INNER) {
                throw options.refusal("may run at most %d filters".formatted(MAX_INNER));
            }
            List<Chain.Filter> filters = names.stream().map(named).toList();
            used.addAll(filters);
            return input -> {
                TokenStream stream = input;
                for (Chain.Filter filter : filters) {
                    stream = new BoundedTokens(filter.wrap().apply(stream));
                }
                return stream;
            };
        };
        UnaryOperator<TokenStream> wrap;
        if (type.equals("condition")) {
            Script script = TokenScript.parse(options);
            UnaryOperator<TokenStream> inner = chained.apply(Options.asList(options.required("filter")));
            wrap = input -> TokenScript.applying(script, input, inner);
        } else {
            List<UnaryOperator<TokenStream>> branches = new ArrayList<>();
            if (options.flag("preserve_original", true)) {
                branches.add(input -> input);
            }
            TokenFilters.required(options, "filters").forEach(names -> branches.add(chained.apply(namesIn(names))));
            if (branches.isEmpty()) {
                throw options.refusal("needs [filters]");
            }
            wrap = input -> multiplexed(input, branches);
        }
        return new Chain.Filter(wrap, false, used.stream().anyMatch(Chain.Filter::updateable));
    }

    /** The filters of one branch, such as {@code lowercase, porter_stem}. */
    static List<String> namesIn(String branch) {
        return Stream.of(branch.split(",", -1)).map(String::strip).toList();
    }

    private static TokenStream multiplexed(TokenStream input, List<UnaryOperator<TokenStream>> branches) {
        Repeater repeater = new Repeater(input, branches.size());
        TokenStream stream = repeater;
        for (int i = 0; i < branches.size(); i++) {
            int branch = i;
            stream = new ConditionalTokenFilter(stream, branches.get(i)) {
                @Override
                protected boolean shouldFilter() {
                    return repeater.turn == branch;
                }
            };
        }
        return new RemoveDuplicatesTokenFilter(stream);
    }

    /** Gives each token once for each branch, at one position. */
    private static final class Repeater extends TokenFilter {
        private final PositionIncrementAttribute increment = addAttribute(PositionIncrementAttribute.class);
        private final int turns;
        private @Nullable State token;
        private int turn;

        Repeater(TokenStream input, int turns) {
            super(input);
            this.turns = turns;
        }

        @Override
        public boolean incrementToken() throws IOException {
            if (token != null && ++turn < turns) {
                restoreState(token);
                increment.setPositionIncrement(0);
                return true;
            }
            turn = 0;
            token = input.incrementToken() ? captureState() : null;
            return token != null;
        }

        @Override
        public void reset() throws IOException {
            super.reset();
            token = null;
        }
    }
}
