package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.RoutingHashes;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.geo.DistanceUnit;
import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.mapping.DocumentScript;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.ScriptPoint;
import io.cleave.engine.script.Script;
import io.cleave.engine.script.runtime.Scriptable;
import io.cleave.engine.support.time.DateFormat;
import io.cleave.engine.support.time.DateMath;
import io.cleave.model.units.TimeValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.DoubleValues;
import org.jspecify.annotations.Nullable;

/** A script that gives a document its score, or its place in a sort. It sees the query's score as {@code _score}. */
public final class ScoreScript extends DocumentScript {
    private final DoubleValues scores;
    private final long now;
    private final Map<List<String>, Object> parsed = new HashMap<>();
    private @Nullable LeafReader segment;
    private int doc;

    public ScoreScript(Script script, QueryContext context, DoubleValues scores) {
        super(script, context.mapping());
        this.scores = scores;
        now = context.now();
    }

    public static boolean readsScore(Script script) {
        return script.uses(ScoreScript.class, "_score");
    }

    /** What the script gives for a document: none, one or several values. */
    public List<Object> valuesFor(LeafReader reader, int document) {
        at(reader, document);
        return valuesOf(run());
    }

    double numberFor(LeafReader reader, int document) {
        at(reader, document);
        return runForNumber();
    }

    private void at(LeafReader reader, int document) {
        segment = reader;
        doc = document;
        moveTo(reader, document);
    }

    @Scriptable(variable = "_score")
    double score() {
        try {
            return scores.advanceExact(doc) ? scores.doubleValue() : 0;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Null, as it is whenever Elasticsearch does not ask a script to explain itself. */
    @Scriptable(variable = "explanation")
    @Nullable
    Object explanation() {
        return null;
    }

    @Scriptable
    double saturation(double value, double pivot) {
        return value / (pivot + value);
    }

    @Scriptable
    double sigmoid(double value, double pivot, double exponent) {
        return saturation(Math.pow(value, exponent), Math.pow(pivot, exponent));
    }

    @Scriptable
    double randomScore(int seed) {
        return randomScore(seed, MetaFields.SEQ_NO);
    }

    @Scriptable
    double randomScore(int seed, String field) {
        try {
            RoutingHashes hashes = new RoutingHashes(requireNonNull(segment));
            List<Object> values = Mapping.isMetadata(field)
                    ? List.of(hashes.of(doc), Stamp.read(segment, doc).seqNo())
                    : valuesOfField(field);
            return (Hashing.komihash5_0(seed).hashCharsToLong(values.toString()) >>> 40) * 0x1p-24;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Scriptable
    double decayNumericLinear(double origin, double scale, double offset, double decay, double value) {
        return ScoreFunction.decayed("linear", decay, Math.max(0, Math.abs(value - origin) - offset) / scale);
    }

    @Scriptable
    double decayGeoLinear(String origin, String scale, String offset, double decay, ScriptPoint value) {
        return decayNumericLinear(0, meters(scale), meters(offset), decay, distance(origin, value));
    }

    @Scriptable
    double decayDateLinear(String origin, String scale, String offset, double decay, ZonedDateTime value) {
        return decayNumericLinear(moment(origin), millis(scale), millis(offset), decay, (double)
                value.toInstant().toEpochMilli());
    }

    @Scriptable
    double decayNumericExp(double origin, double scale, double offset, double decay, double value) {
        return ScoreFunction.decayed("exp", decay, Math.max(0, Math.abs(value - origin) - offset) / scale);
    }

    @Scriptable
    double decayGeoExp(String origin, String scale, String offset, double decay, ScriptPoint value) {
        return decayNumericExp(0, meters(scale), meters(offset), decay, distance(origin, value));
    }

    @Scriptable
    double decayDateExp(String origin, String scale, String offset, double decay, ZonedDateTime value) {
        return decayNumericExp(moment(origin), millis(scale), millis(offset), decay, (double)
                value.toInstant().toEpochMilli());
    }

    @Scriptable
    double decayNumericGauss(double origin, double scale, double offset, double decay, double value) {
        return ScoreFunction.decayed("gauss", decay, Math.max(0, Math.abs(value - origin) - offset) / scale);
    }

    @Scriptable
    double decayGeoGauss(String origin, String scale, String offset, double decay, ScriptPoint value) {
        return decayNumericGauss(0, meters(scale), meters(offset), decay, distance(origin, value));
    }

    @Scriptable
    double decayDateGauss(String origin, String scale, String offset, double decay, ZonedDateTime value) {
        return decayNumericGauss(moment(origin), millis(scale), millis(offset), decay, (double)
                value.toInstant().toEpochMilli());
    }

    private double distance(String origin, ScriptPoint to) {
        return ((GeoPoint) once("point", origin, () -> GeoPoint.parse(origin).checked()))
                .metersTo(to.point().lat(), to.point().lon());
    }

    private double meters(String text) {
        return (Double) once("meters", text, () -> DistanceUnit.METERS.toMeters(text));
    }

    private double millis(String text) {
        return (Double) once(
                "millis", text, () -> (double) TimeValue.parse(text, "decay").toMillis());
    }

    private double moment(String text) {
        return (Double) once("moment", text, () ->
                (double) new DateMath(DateFormat.DEFAULT, ZoneOffset.UTC, now).parse(text, false));
    }

    /** A script gives the same few texts for every document. */
    private Object once(String kind, String text, Supplier<Object> parser) {
        if (parsed.size() > 64) {
            parsed.clear();
        }
        return parsed.computeIfAbsent(List.of(kind, text), _ -> parser.get());
    }
}
