package io.cleave.engine.schema.geo;

import io.cleave.engine.support.json.Options;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.geo.GeoEncodingUtils;
import org.apache.lucene.geo.Rectangle;

/** A cell of the earth as letters, of which each narrows it by five bits. */
public final class Geohash {
    public static final int LONGEST = 12;
    private static final String LETTERS = "0123456789bcdefghjkmnpqrstuvwxyz";

    private Geohash() {}

    public static String of(GeoPoint point, int length) {
        long[] axes = {
            GeoEncodingUtils.encodeLongitude(point.lon()) + (1L << 31),
            GeoEncodingUtils.encodeLatitude(point.lat()) + (1L << 31)
        };
        StringBuilder hash = new StringBuilder();
        for (int bit = 0, letter = 0; bit < 5 * length; bit++) {
            letter = (letter << 1) | (int) ((axes[bit % 2] >> (31 - bit / 2)) & 1);
            if (bit % 5 == 4) {
                hash.append(LETTERS.charAt(letter & 31));
            }
        }
        return hash.toString();
    }

    public static Rectangle cell(String hash) {
        if (hash.isEmpty() || hash.chars().anyMatch(letter -> LETTERS.indexOf(letter) < 0)) {
            throw Options.illegal("[%.100s] is not a point or a geohash".formatted(hash));
        }
        double[] low = {-180, -90};
        double[] size = {360, 180};
        for (int bit = 0; bit < 5 * Math.min(LONGEST, hash.length()); bit++) {
            size[bit % 2] /= 2;
            low[bit % 2] += size[bit % 2] * ((LETTERS.indexOf(hash.charAt(bit / 5)) >> (4 - bit % 5)) & 1);
        }
        return new Rectangle(low[1], low[1] + size[1], low[0], low[0] + size[0]);
    }

    /** The cell and those around it. */
    public static Set<String> withNeighbours(String hash) {
        Rectangle cell = cell(hash);
        Set<String> cells = new TreeSet<>();
        for (int place = 0; place < 9; place++) {
            int row = place / 3;
            double lat = cell.minLat + (row - 0.5) * (cell.maxLat - cell.minLat);
            if (Math.abs(lat) < 90) {
                cells.add(of(
                        new GeoPoint(lat, cell.minLon + (place % 3 - 0.5) * (cell.maxLon - cell.minLon)).normalized(),
                        hash.length()));
            }
        }
        return cells;
    }

    /** Reads a precision: a length, or a distance that no cell's diagonal may exceed. */
    public static int length(Object precision) {
        if (precision.toString().matches("\\d{1,9}")) {
            int length = Integer.parseInt(precision.toString());
            if (length < 1 || length > LONGEST) {
                throw Options.illegal(
                        "the precision of a geohash must be from 1 to %d, not [%d]".formatted(LONGEST, length));
            }
            return length;
        }
        double meters = DistanceUnit.METERS.toMeters(precision);
        int length = 1;
        while (length < LONGEST && diagonal(length) > meters) {
            length++;
        }
        return length;
    }

    private static double diagonal(int length) {
        Rectangle cell = cell("s" + "0".repeat(length - 1));
        return new GeoPoint(cell.minLat, cell.minLon).metersTo(cell.maxLat, cell.maxLon);
    }
}
