package io.cleave.engine.schema.geo;

import com.google.common.primitives.Doubles;
import io.cleave.engine.support.json.Options;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.lucene.geo.GeoEncodingUtils;
import org.apache.lucene.geo.GeoUtils;
import org.apache.lucene.geo.Rectangle;
import org.apache.lucene.util.SloppyMath;
import org.jspecify.annotations.Nullable;

/** A place on the earth, in degrees. */
public record GeoPoint(double lat, double lon) {
    /**
     * Reads {@code {"lat": 1, "lon": 2}}, {@code [2, 1]}, {@code "1,2"}, {@code "POINT (2 1)"}, GeoJSON or a geohash. A third coordinate is
     * dropped. The result may be out of range.
     */
    public static GeoPoint parse(Object json) {
        return switch (json) {
            case List<?> lonLat
            when lonLat.size() == 2 || lonLat.size() == 3 -> new GeoPoint(number(lonLat.get(1)), number(lonLat.get(0)));
            case Map<?, ?> object
            when object.size() == 2 && object.containsKey("lat") ->
                new GeoPoint(number(object.get("lat")), number(object.get("lon")));
            case Map<?, ?> object
            when object.size() == 1 && object.get("geohash") instanceof String hash -> parse(hash);
            case Map<?, ?> object
            when "point".equalsIgnoreCase(String.valueOf(object.get("type")))
                    && object.get("coordinates") instanceof List<?> lonLat -> parse(lonLat);
            case String text
            when text.contains(",") -> {
                List<String> parts = Arrays.asList(text.split(",", 4));
                Collections.swap(parts, 0, 1);
                yield parse(parts);
            }
            case String text when text.contains("(") -> parse(Shape.parse(text).toGeoJson());
            case String hash -> {
                Rectangle cell = Geohash.cell(hash);
                yield new GeoPoint(cell.minLat, cell.minLon);
            }
            default ->
                throw Options.illegal(
                        "[%.100s] is not a point: give [lat] and [lon], a GeoJSON or WKT point, or a geohash"
                                .formatted(json));
        };
    }

    /** The forms of the points in a value that may be one point or an array of them. */
    public static List<Object> each(@Nullable Object json) {
        return json instanceof List<?> list && (list.isEmpty() || !(list.getFirst() instanceof Number))
                ? list.stream().flatMap(element -> each(element).stream()).toList()
                : json == null ? List.of() : List.of(json);
    }

    static double number(@Nullable Object json) {
        Double number = json instanceof Number given
                ? (Double) given.doubleValue()
                : Doubles.tryParse(String.valueOf(json).strip());
        if (number == null || !Double.isFinite(number)) {
            throw Options.illegal("[%.100s] is not a number".formatted(json));
        }
        return number;
    }

    /** The point of a doc value. */
    public static GeoPoint decode(long stored) {
        return new GeoPoint(
                GeoEncodingUtils.decodeLatitude((int) (stored >> Integer.SIZE)),
                GeoEncodingUtils.decodeLongitude((int) stored));
    }

    public GeoPoint checked() {
        if (Math.abs(lat) > 90 || Math.abs(lon) > 180) {
            throw Options.illegal(
                    Math.abs(lat) > 90
                            ? "illegal latitude value [%s]".formatted(lat)
                            : "illegal longitude value [%s]".formatted(lon));
        }
        return this;
    }

    /** The same place, with coordinates that have gone past a pole or the date line brought back into range. */
    public GeoPoint normalized() {
        double around = Math.IEEEremainder(lat, 360);
        boolean overPole = Math.abs(around) > 90;
        return new GeoPoint(
                overPole ? Math.copySign(180, around) - around : around,
                Math.IEEEremainder(overPole ? lon + 180 : lon, 360));
    }

    /** Along a great circle. */
    public double metersTo(double otherLat, double otherLon) {
        return SloppyMath.haversinMeters(lat, lon, otherLat, otherLon);
    }

    /** As if the earth were flat between the two. */
    public double planeMetersTo(double otherLat, double otherLon) {
        double east = (otherLon - lon) * Math.cos(Math.toRadians((lat + otherLat) / 2));
        return Math.toRadians(Math.hypot(east, otherLat - lat)) * GeoUtils.EARTH_MEAN_RADIUS_METERS;
    }
}
