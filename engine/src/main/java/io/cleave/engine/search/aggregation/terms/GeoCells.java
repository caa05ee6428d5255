package io.cleave.engine.search.aggregation.terms;

import io.cleave.engine.schema.geo.GeoBox;
import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.geo.Geohash;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.ReducedBucket;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.lucene.geo.Rectangle;
import org.jspecify.annotations.Nullable;

/** The cells of a {@code geohash_grid} or a {@code geotile_grid}. Their keys descend, as Elasticsearch breaks ties. */
public final class GeoCells implements TermKeys {
    private static final int MAX_ZOOM = 29;
    private static final double MAX_LATITUDE = 85.0511287798066;

    private final String type;
    private final Values points;
    private final int precision;
    private final @Nullable Rectangle bounds;

    public GeoCells(Spec spec) {
        Options options = spec.options();
        type = spec.type();
        points = Values.ofPoints(spec);
        precision = isHashed()
                ? Geohash.length(options.string("precision", "5"))
                : options.integer("precision", 7, 0, MAX_ZOOM);
        bounds = options.has("bounds") ? GeoBox.parse(options.object("bounds"), GeoPoint::checked) : null;
    }

    private boolean isHashed() {
        return type.equals("geohash_grid");
    }

    /** Tests keys: a cell is kept if it overlaps the bounds. */
    @Nullable
    public Predicate<Object> filter() {
        Rectangle box = bounds;
        return box == null
                ? null
                : key -> {
                    Rectangle cell = GeoBox.cell(
                            Options.of(type, Map.of(isHashed() ? "geohash" : "geotile", name(~(Long) key))));
                    boolean east = cell.maxLon > box.minLon;
                    boolean west = cell.minLon < box.maxLon;
                    return cell.maxLat > box.minLat
                            && cell.minLat < box.maxLat
                            && (box.crossesDateline() ? (east || west) : (east && west));
                };
    }

    private long cellOf(long stored) {
        if (isHashed()) {
            long interleaved = Long.expand((stored & 0xFFFF_FFFFL) ^ (1L << 31), 0xAAAA_AAAA_AAAA_AAAAL)
                    | Long.expand((stored >>> Integer.SIZE) ^ (1L << 31), 0x5555_5555_5555_5555L);
            return interleaved >>> (Long.SIZE - 5 * precision);
        }
        GeoPoint point = GeoPoint.decode(stored);
        double sine = Math.sin(Math.toRadians(Math.clamp(point.lat(), -MAX_LATITUDE, MAX_LATITUDE)));
        return (tile((point.lon() + 180) / 360) << MAX_ZOOM)
                | tile(0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI));
    }

    private long tile(double fraction) {
        return Math.clamp((long) (fraction * (1L << precision)), 0, (1L << precision) - 1);
    }

    private String name(long cell) {
        if (!isHashed()) {
            return precision + "/" + (cell >>> MAX_ZOOM) + "/" + (cell & ((1L << MAX_ZOOM) - 1));
        }
        long bits = cell << (Long.SIZE - 5 * precision);
        return Geohash.of(
                GeoPoint.decode((((Long.compress(bits, 0x5555_5555_5555_5555L) ^ (1L << 31)) + 1) << Integer.SIZE)
                        | ((Long.compress(bits, 0xAAAA_AAAA_AAAA_AAAAL) ^ (1L << 31)) + 1)),
                precision);
    }

    @Override
    public String typeName() {
        return type;
    }

    @Override
    public Series open(Scope scope) throws IOException {
        return points.open(scope).map(stored -> ~cellOf(stored), ValueFormat.WHOLE);
    }

    @Override
    public ReducedBucket.Label label(Object key) {
        return ReducedBucket.Label.named(name(~(Long) key));
    }
}
