package io.cleave.engine.search.query;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.support.json.Options;
import io.cleave.model.text.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.Query;

/** The {@code pinned} query: some documents first, in their order, and then the matches of another query. */
record PinnedClause(List<Pin> pins, Clause organic) implements Clause {
    private static final int MAX_PINS = 100;

    /** No query scores as much, and a boost can still double it. */
    private static final float LOWEST_PIN = Float.MAX_VALUE / 4;

    /** The index may be a pattern. */
    record Pin(String index, String id) {
        static Pin read(Object json) {
            Options options = Options.of("docs", json);
            Pin pin = new Pin(options.string("_index", "*"), options.requiredString("_id"));
            options.done();
            return pin;
        }
    }

    static Clause read(Options options, QueryReader reader) {
        if (options.has("ids") == options.has("docs")) {
            throw options.refusal("needs either [ids] or [docs]");
        }
        List<Pin> pins = Stream.concat(
                        options.strings("ids").stream().map(id -> new Pin("*", id)),
                        options.list("docs").stream().map(Pin::read))
                .toList();
        if (pins.size() > MAX_PINS) {
            throw options.refusal("may pin at most %d documents".formatted(MAX_PINS));
        }
        return new PinnedClause(pins, reader.read(options.required("organic")));
    }

    @Override
    public Query build(QueryContext context) {
        List<Query> queries = new ArrayList<>(List.of(context.build(organic)));
        float score = LOWEST_PIN;
        for (Pin pin : pins.reversed()) {
            score = Math.nextUp(score);
            if (Glob.matches(pin.index, context.index())) {
                queries.add(new BoostQuery(
                        new ConstantScoreQuery(context.build(new TermsClause(MetaFields.KEY, List.of(pin.id)))),
                        score));
            }
        }
        return new DisjunctionMaxQuery(queries, 0);
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new PinnedClause(pins, change.apply(organic));
    }
}
