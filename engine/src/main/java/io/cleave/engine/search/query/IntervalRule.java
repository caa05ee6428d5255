package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.queries.intervals.Intervals;
import org.apache.lucene.queries.intervals.IntervalsSource;
import org.apache.lucene.util.BytesRef;

/** A rule of the {@code intervals} query. */
@FunctionalInterface
interface IntervalRule {
    IntervalsSource build(TermField field, QueryContext context);

    /** A rule on the terms of a field, with the analyser that reads its text. */
    @FunctionalInterface
    interface OnTerms {
        IntervalsSource build(String field, Analyzer analyzer, QueryContext context) throws IOException;
    }

    static IntervalRule read(Options outer, QueryReader reader) {
        return reader.within(() -> {
            String type = outer.soleKey("rule");
            Options options = outer.object(type);
            IntervalRule rule = switch (type) {
                case "any_of" -> anyOf(members(options, reader));
                case "all_of" ->
                    allOf(members(options, reader), options.flag("ordered", false), options.integer("max_gaps", -1));
                case "match" -> onTerms(options, match(options));
                case "prefix" -> onTerms(options, pattern(options.requiredString("prefix"), Intervals::prefix));
                case "wildcard" -> onTerms(options, pattern(options.requiredString("pattern"), Intervals::wildcard));
                case "regexp" -> onTerms(options, pattern(options.requiredString("pattern"), Intervals::regexp));
                case "fuzzy" -> onTerms(options, fuzzy(options));
                case "range" -> onTerms(options, range(options));
                default -> throw outer.refusal("has the unknown interval type [%s]".formatted(type));
            };
            IntervalRule filtered = options.has("filter") ? filtered(rule, options.object("filter"), reader) : rule;
            options.done();
            return filtered;
        });
    }

    private static List<IntervalRule> members(Options options, QueryReader reader) {
        List<IntervalRule> rules = options.list("intervals").stream()
                .map(json -> read(Options.of("intervals", json), reader))
                .toList();
        if (rules.isEmpty()) {
            throw options.refusal("requires [intervals]");
        }
        return rules;
    }

    private static IntervalsSource[] buildAll(List<IntervalRule> rules, TermField field, QueryContext context) {
        return rules.stream().map(rule -> rule.build(field, context)).toArray(IntervalsSource[]::new);
    }

    private static IntervalRule anyOf(List<IntervalRule> rules) {
        return (field, context) -> Intervals.or(buildAll(rules, field, context));
    }

    private static IntervalRule allOf(List<IntervalRule> rules, boolean ordered, int maxGaps) {
        return (field, context) -> {
            IntervalsSource[] sources = buildAll(rules, field, context);
            if (ordered && maxGaps == 0) {
                return Intervals.phrase(sources);
            }
            IntervalsSource all = ordered ? Intervals.ordered(sources) : Intervals.unordered(sources);
            return maxGaps < 0 ? all : Intervals.maxgaps(maxGaps, all);
        };
    }

    private static IntervalRule filtered(IntervalRule rule, Options filter, QueryReader reader) {
        String type = filter.soleKey("filter");
        if (type.equals("script")) {
            Script script = Script.parse(filter.required(type));
            return (field, context) -> IntervalScript.filter(rule.build(field, context), script, context.visible());
        }
        BinaryOperator<IntervalsSource> keep = switch (type) {
            case "containing" -> Intervals::containing;
            case "contained_by" -> Intervals::containedBy;
            case "not_containing" -> Intervals::notContaining;
            case "not_contained_by" -> Intervals::notContainedBy;
            case "overlapping" -> Intervals::overlapping;
            case "not_overlapping" -> Intervals::nonOverlapping;
            case "before" -> Intervals::before;
            case "after" -> Intervals::after;
            default -> throw filter.refusal("does not support [%s]".formatted(type));
        };
        IntervalRule other = read(filter.object(type), reader);
        return (field, context) -> keep.apply(rule.build(field, context), other.build(field, context));
    }

    private static IntervalRule onTerms(Options options, OnTerms rule) {
        String analyzer = options.string("analyzer");
        String other = options.string("use_field");
        return (own, context) -> {
            TermField field = other == null ? own : SpanClause.withPositions(other, context);
            if (field == null) {
                return Intervals.noIntervals("the field is not mapped");
            }
            try {
                IntervalsSource source = rule.build(
                        field.name(),
                        analyzer == null
                                ? field.searchAnalyzer(false)
                                : context.mapping().analysis().analyzer(analyzer),
                        context);
                return other == null ? source : Intervals.fixField(field.name(), source);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        };
    }

    private static OnTerms match(Options options) {
        String text = options.requiredString("query");
        int maxGaps = options.integer("max_gaps", -1);
        boolean ordered = options.flag("ordered", false);
        return (field, analyzer, _) -> Intervals.analyzedText(text, analyzer, field, maxGaps, ordered);
    }

    private static OnTerms pattern(String text, BiFunction<BytesRef, Integer, IntervalsSource> kind) {
        return (field, analyzer, context) ->
                kind.apply(analyzer.normalize(field, TermPatterns.bounded(text, context)), QueryContext.MAX_CLAUSES);
    }

    private static OnTerms fuzzy(Options options) {
        String text = options.requiredString("term");
        Fuzziness fuzziness = Fuzziness.parse(options, "", "transpositions");
        return (field, analyzer, context) -> {
            BytesRef term = analyzer.normalize(field, TermPatterns.bounded(text, context));
            return Intervals.fuzzyTerm(
                    term.utf8ToString(),
                    fuzziness.editsFor(term),
                    fuzziness.prefixLength(),
                    fuzziness.transpositions(),
                    QueryContext.MAX_CLAUSES);
        };
    }

    private static OnTerms range(Options options) {
        boolean includesLower = options.has("gte");
        boolean includesUpper = options.has("lte");
        String lower = options.requiredString(includesLower ? "gte" : "gt");
        String upper = options.requiredString(includesUpper ? "lte" : "lt");
        return (field, analyzer, _) -> Intervals.range(
                analyzer.normalize(field, lower),
                analyzer.normalize(field, upper),
                includesLower,
                includesUpper,
                QueryContext.MAX_CLAUSES);
    }
}
