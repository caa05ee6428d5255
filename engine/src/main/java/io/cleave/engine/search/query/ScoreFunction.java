package io.cleave.engine.search.query;

import com.dynatrace.hash4j.hashing.Hashing;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.RoutingHashes;
import io.cleave.engine.schema.geo.DistanceUnit;
import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import io.cleave.model.units.TimeValue;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.DoubleSummaryStatistics;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToDoubleFunction;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.search.DoubleValues;

/** A function of {@code function_score}, which gives each document a number. */
@FunctionalInterface
interface ScoreFunction {
    Set<String> TYPES = Set.of("field_value_factor", "random_score", "script_score", "gauss", "exp", "linear");

    Reader open(LeafReader segment) throws IOException;

    /** The same, for a function that may read the query's scores. */
    default Reader open(LeafReader segment, DoubleValues scores) throws IOException {
        return open(segment);
    }

    /** Reads one segment, forwards only. */
    @FunctionalInterface
    interface Reader {
        double valueOf(int doc) throws IOException;
    }

    /** Takes the function out of an object, or else gives the constant 1. */
    static ScoreFunction take(Options outer, QueryContext context) {
        for (String type : TYPES) {
            if (outer.has(type)) {
                Options options = outer.object(type);
                ScoreFunction function = switch (type) {
                    case "field_value_factor" -> fieldValue(options, context);
                    case "random_score" -> random(options, context);
                    case "script_score" -> scripted(Script.parse(options.required("script")), context);
                    default -> decay(type, options, context);
                };
                options.done();
                return function;
            }
        }
        return _ -> _ -> 1;
    }

    static ScoreFunction scripted(Script script, QueryContext context) {
        script.checkedFor(ScoreScript.class);
        return new ScoreFunction() {
            @Override
            public Reader open(LeafReader segment) {
                return open(segment, DoubleValues.EMPTY);
            }

            @Override
            public Reader open(LeafReader segment, DoubleValues scores) {
                ScoreScript execution = new ScoreScript(script, context, scores);
                return doc -> execution.numberFor(segment, doc);
            }
        };
    }

    /** A curve that falls from 1, and has come to {@code decay} after one scale. */
    static double decayed(String curve, double decay, double scales) {
        return switch (curve) {
            case "gauss" -> Math.pow(decay, scales * scales);
            case "exp" -> Math.pow(decay, scales);
            default -> Math.max(0, 1 - scales * (1 - decay));
        };
    }

    private static ValueFormat numbers(String name, QueryContext context) {
        MappedField field = context.mapping().field(name);
        ValueFormat format = field == null ? ValueFormat.DECIMAL : field.format(null, ZoneOffset.UTC, context.now());
        if (field != null && (format.kind() == ValueFormat.Kind.BYTES || !field.can(Ability.AGGREGATE))) {
            throw Options.illegal(
                    "a score function needs a number or a date with doc values, which [%s] is not".formatted(name));
        }
        return format;
    }

    private static SortedNumericDocValues valuesOf(String name, LeafReader segment, QueryContext context)
            throws IOException {
        MappedField field = context.mapping().field(name);
        return field == null
                ? DocValues.getSortedNumeric(segment, name)
                : DocValues.getSortedNumeric(field.valuesIn(segment), field.name());
    }

    private static ScoreFunction fieldValue(Options options, QueryContext context) {
        String name = options.requiredString("field");
        ValueFormat format = numbers(name, context);
        float factor = (float) options.number("factor", 1);
        double missing = options.has("missing")
                ? format.parseBound(options.requiredScalar("missing")).doubleValue()
                : Double.NaN;
        DoubleUnaryOperator modifier = switch (options.oneOf(
                "modifier", "none", "log", "log1p", "log2p", "ln", "ln1p", "ln2p", "square", "sqrt", "reciprocal")) {
            case "log" -> Math::log10;
            case "log1p" -> value -> Math.log10(value + 1);
            case "log2p" -> value -> Math.log10(value + 2);
            case "ln" -> Math::log;
            case "ln1p" -> Math::log1p;
            case "ln2p" -> value -> Math.log1p(value + 1);
            case "square" -> value -> value * value;
            case "sqrt" -> Math::sqrt;
            case "reciprocal" -> value -> 1 / value;
            default -> value -> value;
        };
        return segment -> {
            SortedNumericDocValues values = valuesOf(name, segment, context);
            return doc -> {
                double value = values.advanceExact(doc) ? format.toDouble(values.nextValue()) : missing;
                if (Double.isNaN(value)) {
                    throw Options.illegal(
                            "Missing value for field [%s]: give [missing] to field_value_factor".formatted(name));
                }
                return modifier.applyAsDouble(value * factor);
            };
        };
    }

    /** Without a field of the user's, it hashes numbers that stay with a document in any layout. */
    private static ScoreFunction random(Options options, QueryContext context) {
        long seed = options.string("seed", Long.toString(context.now())).hashCode();
        String name = options.string("field", MetaFields.SEQ_NO);
        boolean byIdentity = name.equals(MetaFields.SEQ_NO) || name.equals(MetaFields.KEY);
        var _ = numbers(name, context);
        return segment -> {
            SortedNumericDocValues values = valuesOf(byIdentity ? MetaFields.SEQ_NO : name, segment, context);
            RoutingHashes hashes = new RoutingHashes(segment);
            return doc -> {
                long value = values.advanceExact(doc) ? values.nextValue() : 0;
                return (Hashing.komihash5_0().hashLongLongLongToLong(seed, value, byIdentity ? hashes.of(doc) : 0)
                                >>> 40)
                        * 0x1p-24;
            };
        };
    }

    private static LongToDoubleFunction distanceFrom(GeoPoint origin) {
        return stored -> {
            GeoPoint point = GeoPoint.decode(stored);
            return origin.metersTo(point.lat(), point.lon());
        };
    }

    private static LongToDoubleFunction distanceFrom(Object given, ValueFormat format) {
        double origin = format.parseBound(given).doubleValue();
        return stored -> Math.abs(format.toDouble(stored) - origin);
    }

    private static ScoreFunction decay(String type, Options outer, QueryContext context) {
        String mode = outer.oneOf("multi_value_mode", "min", "max", "avg", "sum");
        String name = outer.soleKey("field");
        Options options = outer.object(name);
        MappedField field = context.mapping().field(name);
        boolean place = field != null && field.can(Ability.LOCATE);
        boolean date = field != null && field.isDate();
        ToDoubleFunction<String> length = key -> place
                ? DistanceUnit.METERS.toMeters(options.requiredScalar(key))
                : date
                        ? (double) TimeValue.parse(options.requiredString(key), key)
                                .toMillis()
                        : options.requiredNumber(key);
        LongToDoubleFunction distance = place
                ? distanceFrom(GeoPoint.parse(options.required("origin")).checked())
                : distanceFrom(
                        date && !options.has("origin") ? "now" : options.requiredScalar("origin"),
                        numbers(name, context));
        double scale = length.applyAsDouble("scale");
        double offset = options.has("offset") ? length.applyAsDouble("offset") : 0;
        double decay = options.number("decay", 0.5);
        options.done();
        if (field == null || scale <= 0 || offset < 0 || decay <= 0 || decay >= 1) {
            throw options.refusal(
                    "must be a mapped field, with a [scale] above zero, no negative [offset], and a [decay] between 0 and 1");
        }
        return segment -> {
            SortedNumericDocValues values = valuesOf(name, segment, context);
            return doc -> {
                if (!values.advanceExact(doc)) {
                    return 1;
                }
                DoubleSummaryStatistics distances = new DoubleSummaryStatistics();
                for (int left = values.docValueCount(); left > 0; left--) {
                    distances.accept(Math.max(0, distance.applyAsDouble(values.nextValue()) - offset));
                }
                return decayed(
                        type,
                        decay,
                        switch (mode) {
                                    case "min" -> distances.getMin();
                                    case "max" -> distances.getMax();
                                    case "avg" -> distances.getAverage();
                                    default -> distances.getSum();
                                }
                                / scale);
            };
        };
    }
}
